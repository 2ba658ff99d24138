/* Caves. Walk through eight rooms with the pad, and pick up the gem in each. A bar in the window layer shows the room
 * and the gems. It has no score: it is there to be explored. */

typedef unsigned char byte;
typedef unsigned int word;

#include "art.h"

#define AT(address) (*(volatile byte *)(address))
#define MAP ((byte *)0x9800) /* 32 tiles a row */
#define BAR ((byte *)0x9C00)

enum { RIGHT = 1, LEFT = 2, UP = 4, DOWN = 8 };
enum { ROOMS = 8, ROOMS_ACROSS = 4, COLUMNS = 10, ROWS = 8, FRAMES_A_MOVE = 8 };

typedef struct { byte doors, gem_x, gem_y, rocks[ROWS - 2]; } Room; /* `rocks` has a bit for each cell inside the walls */

static const Room CAVES[ROOMS] = {
    {RIGHT,               1, 6, {0x00, 0x30, 0x00, 0x00, 0x66, 0x00}},
    {LEFT | DOWN,         8, 1, {0x04, 0x04, 0x30, 0x00, 0x42, 0x00}},
    {RIGHT | DOWN,        1, 1, {0x20, 0x2C, 0x00, 0x00, 0x60, 0x00}},
    {LEFT | DOWN,         8, 2, {0x00, 0x1C, 0x04, 0x00, 0x43, 0x00}},
    {RIGHT,               1, 1, {0x20, 0x20, 0x08, 0x48, 0x40, 0x00}},
    {LEFT | RIGHT | UP,   5, 6, {0x00, 0x42, 0x00, 0x18, 0x24, 0x00}},
    {LEFT | UP,           8, 6, {0x00, 0x40, 0x0C, 0x00, 0x23, 0x20}},
    {UP,                  4, 6, {0x00, 0x00, 0x7E, 0x00, 0x24, 0x24}},
};

/* build.sh makes caves.sym from these lines. */
__at(0xC000) byte wRoom;
__at(0xC001) byte wPlayerX;
__at(0xC002) byte wPlayerY;
__at(0xC003) byte wGemFlags; /* a bit for each room */

static byte wait, shown_room;

static void wait_for_blank(void) {
    AT(0xFF0F) = 0;
    __asm__("ei\n halt\n nop\n di");
}

static byte is_rock(byte x, byte y) {
    const Room *room = CAVES + wRoom;
    if (x == 0 || x == COLUMNS - 1) return !(room->doors & (x ? RIGHT : LEFT) && (y == 3 || y == 4));
    if (y == 0 || y == ROWS - 1) return !(room->doors & (y ? DOWN : UP) && (x == 4 || x == 5));
    return room->rocks[y - 1] & 0x80 >> (x - 1);
}

static void walk(void) {
    byte pad, x = wPlayerX, y = wPlayerY;
    AT(0xFF00) = 0x20;
    pad = AT(0xFF00); /* The lines need a moment to settle. */
    pad = ~AT(0xFF00) & 15;
    if (wait && --wait) return;
    if (!pad) return;
    if (pad & RIGHT) x++;
    else if (pad & LEFT) x--;
    else if (pad & UP) y--;
    else y++;
    if (x == COLUMNS) wRoom++, x = 0;
    else if (x == 255) wRoom--, x = COLUMNS - 1;
    else if (y == ROWS) wRoom += ROOMS_ACROSS, y = 0;
    else if (y == 255) wRoom -= ROOMS_ACROSS, y = ROWS - 1;
    else if (is_rock(x, y)) return;
    wPlayerX = x, wPlayerY = y, wait = FRAMES_A_MOVE;
    if (x == CAVES[wRoom].gem_x && y == CAVES[wRoom].gem_y) wGemFlags |= 1 << wRoom;
}

/* With the screen off, as most games change scenes. */
static void draw_room(void) {
    byte *cell = MAP;
    AT(0xFF40) = 0;
    for (byte y = 0; y < ROWS; y++, cell += 64 - 2 * COLUMNS) {
        for (byte x = 0; x < COLUMNS; x++, cell += 2) {
            cell[0] = cell[1] = cell[32] = cell[33] = is_rock(x, y) ? ROCK : BLANK;
        }
    }
    BAR[33] = DIGIT + 1 + wRoom;
    shown_room = wRoom;
    wait = 0;
    AT(0xFF40) = 0xF3;
}

static void show(void) {
    const Room *room = CAVES + wRoom;
    byte flags = wGemFlags;
    AT(0xFE00) = 16 * wPlayerY + 20, AT(0xFE01) = 16 * wPlayerX + 12;
    AT(0xFE04) = flags & 1 << wRoom ? 0 : 16 * room->gem_y + 20, AT(0xFE05) = 16 * room->gem_x + 12;
    for (byte *slot = BAR + 43; flags; slot++, flags >>= 1) *slot = flags & 1 ? GEM : BLANK;
}

void main(void) {
    byte *data = (byte *)0x8000;
    AT(0xFFFF) = 1; /* Only the vertical blank ends a halt. */
    if (AT(0xFF40) & 0x80) wait_for_blank();
    AT(0xFF40) = 0;
    for (word i = 0; i < TILES * 16; i++) *data++ = ART[i >> 4].shade & 1 << (i & 1) ? ART[i >> 4].rows[i >> 1 & 7] : 0;
    for (data = MAP; data != BAR + 64; data++) *data = data >= BAR && data < BAR + 32 ? RULE : BLANK;
    for (data = (byte *)0xFE00; data != (byte *)0xFEA0; data++) *data = 0;
    AT(0xFE02) = STAR, AT(0xFE06) = GEM;
    AT(0xFF42) = AT(0xFF43) = 0;
    AT(0xFF4A) = 16 * ROWS, AT(0xFF4B) = 7;
    AT(0xFF47) = AT(0xFF48) = 0x1B;
    wRoom = wGemFlags = 0, wPlayerX = 2, wPlayerY = 3;
    draw_room();
    for (;;) {
        wait_for_blank();
        if (shown_room != wRoom) show(), draw_room();
        else show(), walk();
    }
}
