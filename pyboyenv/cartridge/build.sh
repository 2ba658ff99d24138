#!/bin/sh
# Builds Star Catch, and its variants for the tests, with sdcc 4.2 (Debian 12's):
#     sh pyboyenv/cartridge/build.sh pyboyenv/cartridge tests/pyboyenv/roms
set -eu
game_folder=$1 variant_folder=$2
source=$(dirname "$0")
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

build() {  # the ROM, the variant, and makebin's options for the header
    rom=$1 variant=$2
    shift 2
    sdasgb -o "$work/start.rel" "$source/start.s"
    sdcc -msm83 --std-c11 --Werror "-D$variant" -c -o "$work/game.rel" "$source/starcatch.c"
    sdcc -msm83 --no-std-crt0 --nostdlib --code-loc 0x200 --data-loc 0xC020 \
        -o "$work/game.ihx" "$work/start.rel" "$work/game.rel"
    makebin -Z -yN -yn STARCATCH "$@" "$work/game.ihx" "$rom"  # -yN leaves Nintendo's logo out
}

build "$game_folder/starcatch.gb" PLAIN
build "$variant_folder/color.gbc" COLOR -yC
build "$variant_folder/battery.gb" BATTERY -yt 0x1B -ya 4
build "$variant_folder/clock.gb" CLOCK -yt 0x10 -ya 1
