/* Star Catch. Steer the basket with left and right. A star is worth 5 and a gem 25; a rock costs one of three lives.
 * The game starts by itself, gets faster and rockier, and after a game over Start begins another.
 *
 * COLOR, BATTERY and CLOCK build the variants that the tests use. */

typedef unsigned char byte;
typedef unsigned int word;

#include "art.h"

#define AT(address) (*(volatile byte *)(address))
#define JOYPAD AT(0xFF00)
#define PENDING AT(0xFF0F)
#define LCD AT(0xFF40)
#define LCD_STATUS AT(0xFF41)
#define WAKE_LINE AT(0xFF45)
#define INTERRUPTS AT(0xFFFF)
#define TILE_DATA ((byte *)0x8000)
#define MAP ((byte *)0x9800) /* 32 tiles a row */
#define SPRITES ((byte *)0xFE00)

enum { RIGHT = 1, LEFT = 2, START = 128 };
enum { VERTICAL_BLANK = 1, CHOSEN_LINE = 2 };
enum { THINGS = 4, SKY_TOP = 16, BASKET_Y = 130, BASKET_WIDTH = 24, SCREEN_WIDTH = 160, LAST_LEVEL = 8 };

typedef struct { byte kind, x, y; } Thing; /* a kind is its tile, and BLANK is a free place */

/* These addresses are documented, and rules depend on them. */
__at(0xC000) byte score[2]; /* four BCD digits, the low pair first */
__at(0xC002) byte lives;
__at(0xC003) byte game_over;
__at(0xC004) byte basket_x;
__at(0xC005) byte level;
__at(0xC006) word frames;
__at(0xC008) byte buttons;
__at(0xC009) byte clock_seconds;
__at(0xC010) Thing things[THINGS];

static word chance;
static byte drops, wait;
static byte sprites[(THINGS + 3) * 4], panel[7];

static byte random(void) {
    chance ^= chance << 7;
    chance ^= chance >> 9;
    chance ^= chance << 8;
    return chance;
}

static void sleep_until(byte interrupt) {
    INTERRUPTS = interrupt;
    PENDING = 0;
    __asm__("ei\n halt\n nop\n di");
}

static void read_buttons(void) {
    byte pad;
    JOYPAD = 0x20;
    pad = JOYPAD; /* The lines need a moment to settle. */
    pad = JOYPAD & 15;
    JOYPAD = 0x10;
    buttons = JOYPAD;
    buttons = ~(JOYPAD << 4 | pad);
    JOYPAD = 0x30;
}

/* The variants copy the score into a bank that is switched out again at once. */
static void keep_score(void) {
#ifdef COLOR
    AT(0xFF70) = 2;
    AT(0xD000) = score[0], AT(0xD001) = score[1];
    AT(0xFF70) = 1;
#endif
#ifdef BATTERY
    AT(0x0000) = 0x0A, AT(0x4000) = 1;
    AT(0xA000) = score[1], AT(0xA001) = score[0]; /* the high pair first */
    AT(0x4000) = 0, AT(0x0000) = 0;
#endif
}

static void use_cartridge(void) {
#ifdef BATTERY
    if (frames == 1) { /* Count the games ever begun. */
        AT(0x0000) = 0x0A;
        AT(0xA000)++;
        AT(0x0000) = 0;
    }
#endif
#ifdef CLOCK
    AT(0x0000) = 0x0A, AT(0x4000) = 8;
    AT(0x6000) = 0, AT(0x6000) = 1;
    clock_seconds = AT(0xA000);
    chance += clock_seconds;
#endif
}

static void add_points(byte points) {
    for (; points && !(score[0] == 0x99 && score[1] == 0x99); points--) {
        for (byte *pair = score;; pair++) {
            if ((++*pair & 15) == 10) *pair += 6;
            if (*pair != 0xA0) break;
            *pair = 0;
        }
    }
    keep_score();
}

static void new_game(void) {
    for (byte *memory = score; memory != (byte *)(things + THINGS); memory++) *memory = 0;
    lives = 3;
    basket_x = (SCREEN_WIDTH - BASKET_WIDTH) / 2;
    drops = wait = 0;
    keep_score();
}

/* Where the basket stands stirs the dice, so games differ as soon as the play does. */
static void drop(Thing *thing) {
    byte roll;
    chance = (chance + basket_x) | 0x100;
    random();
    roll = random() & 15;
    thing->kind = roll == 15 ? GEM : roll < 4 + level ? ROCK : STAR;
    thing->x = 12 + (random() & 127);
    if (roll == 0) thing->x = basket_x + 8; /* No corner is safe. */
    thing->y = SKY_TOP;
    wait = 32 - 2 * level;
    if (!(++drops & 31) && level < LAST_LEVEL) level++;
}

static void fall(Thing *thing) {
    thing->y += 1 + (level >> 2) + ((byte)(frames & 3) < (byte)(level & 3));
    if (thing->y <= BASKET_Y - 6) return;
    if ((byte)(thing->x + 7 - basket_x) < BASKET_WIDTH + 7) {
        if (thing->kind != ROCK) add_points(thing->kind == GEM ? 25 : 5);
        else if (!--lives) game_over = 1;
        thing->kind = BLANK;
    } else if (thing->y >= BASKET_Y) {
        thing->kind = BLANK;
    }
}

static void play(void) {
    frames++;
    use_cartridge();
    if (buttons & LEFT && basket_x > 0) basket_x -= 2;
    if (buttons & RIGHT && basket_x < SCREEN_WIDTH - BASKET_WIDTH) basket_x += 2;
    if (wait) wait--;
    for (Thing *thing = things; thing != things + THINGS && !game_over; thing++) {
        if (thing->kind != BLANK) fall(thing);
        else if (!wait) drop(thing);
    }
}

static byte *sprite(byte *next, byte tile, byte x, byte y) {
    *next++ = tile == BLANK ? 0 : y + 16;
    *next++ = x + 8;
    *next++ = tile;
    *next++ = 0;
    return next;
}

static void compose(void) {
    byte *next = sprites, i;
    for (Thing *thing = things; thing != things + THINGS; thing++) next = sprite(next, thing->kind, thing->x, thing->y);
    for (i = 0; i < 3; i++) next = sprite(next, BASKET_LEFT + i, basket_x + 8 * i, BASKET_Y);
    panel[0] = DIGIT + (score[1] >> 4), panel[1] = DIGIT + (score[1] & 15);
    panel[2] = DIGIT + (score[0] >> 4), panel[3] = DIGIT + (score[0] & 15);
    for (i = 0; i < 3; i++) panel[4 + i] = i < lives ? HEART : BLANK;
}

static void copy(byte *to, const byte *from, byte count) {
    do *to++ = *from++;
    while (--count);
}

/* Video memory is open for ten lines only, so this does nothing but copy. */
static void show(void) {
    static const byte NOTHING[sizeof GAME_OVER] = {BLANK};
    copy(SPRITES, sprites, sizeof sprites);
    copy(MAP + 1, panel, 4);
    copy(MAP + 16, panel + 4, 3);
    if (game_over || frames < 2) copy(MAP + 8 * 32 + 5, game_over ? GAME_OVER : NOTHING, sizeof GAME_OVER);
}

static void fill(byte *to, word count, byte value) {
    while (count--) *to++ = value;
}

static void set_up_screen(void) {
    byte *data = TILE_DATA;
    if (LCD & 0x80) sleep_until(VERTICAL_BLANK);
    LCD = 0;
    for (const Tile *tile = ART; tile != ART + TILES; tile++) {
        for (byte row = 0; row < 8; row++) {
            *data++ = tile->shade & 1 ? tile->rows[row] : 0;
            *data++ = tile->shade & 2 ? tile->rows[row] : 0;
        }
    }
    fill(SPRITES, 160, 0);
    fill(MAP, 32 * 32, BLANK);
    fill(MAP + 32, 20, RULE);
    fill(MAP + 17 * 32, 20, GROUND);
    AT(0xFF42) = 254, AT(0xFF43) = 0; /* a margin above the score */
    AT(0xFF47) = AT(0xFF48) = 0x1B;   /* shade 0 is the night, and 3 is white */
#ifdef COLOR
    {
        static const word PALETTE[] = {0x2042, 0x1D9A, 0x76CA, 0x239E}; /* night, rust, sky, yellow */
        AT(0xFF4F) = 1;
        fill(MAP, 32 * 32, 0);
        AT(0xFF4F) = 0;
        AT(0xFF68) = AT(0xFF6A) = 0x80;
        for (byte i = 0; i < sizeof PALETTE; i++) {
            AT(0xFF69) = ((const byte *)PALETTE)[i];
            AT(0xFF6B) = ((const byte *)PALETTE)[i];
        }
    }
#endif
    WAKE_LINE = 1;
    LCD_STATUS = 0x40;
    LCD = 0x93;
}

/* The rules run at the top of the screen, so memory is never half updated between two frames. */
void main(void) {
    chance = 0x5EED;
    set_up_screen();
    new_game();
    for (;;) {
        sleep_until(CHOSEN_LINE);
        read_buttons();
        if (!game_over) play();
        else if (buttons & START) new_game();
        compose();
        sleep_until(VERTICAL_BLANK);
        show();
    }
}
