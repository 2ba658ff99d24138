#!/bin/sh
# Builds Star Catch, its variants for the tests, and Caves, with sdcc 4.2 (Debian 12's):
#     sh pyboyenv/cartridge/build.sh pyboyenv/cartridge tests/pyboyenv/roms
set -eu
game_folder=$1 variant_folder=$2
source=$(dirname "$0")
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

build() {  # the ROM, the game, the variant, and makebin's options for the header
    rom=$1 game=$2 variant=$3
    shift 3
    sdasgb -o "$work/start.rel" "$source/start.s"
    sdcc -msm83 --std-c11 --Werror "-D$variant" -c -o "$work/game.rel" "$source/$game.c"
    sdcc -msm83 --no-std-crt0 --nostdlib --code-loc 0x200 --data-loc 0xC020 \
        -o "$work/game.ihx" "$work/start.rel" "$work/game.rel"
    makebin -Z -yN -yn "$(echo "$game" | tr a-z A-Z)" "$@" "$work/game.ihx" "$rom"  # -yN leaves Nintendo's logo out
}

build "$game_folder/starcatch.gb" starcatch PLAIN
build "$variant_folder/color.gbc" starcatch COLOR -yC
build "$variant_folder/battery.gb" starcatch BATTERY -yt 0x1B -ya 4
build "$variant_folder/clock.gb" starcatch CLOCK -yt 0x10 -ya 1
build "$game_folder/caves.gb" caves PLAIN
sed -n 's/^__at(0x\(....\)) byte \([A-Za-z]*\).*/00:\1 \2/p' "$source/caves.c" >"$game_folder/caves.sym"
