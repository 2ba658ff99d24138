; The interrupt vectors and the entry point. makebin writes the header.
        .module start
        .globl  _main

        .area   _HEADER (ABS)
        .org    0x40            ; vertical blank: it only ends a halt
        reti
        .org    0x48            ; a chosen line: the same
        reti
        .org    0x100
        nop
        jp      start
        .org    0x150
start:  di
        ld      sp, #0xD000     ; below the part of memory that a Color switches
        jp      _main

        .area   _CODE
        .area   _DATA
