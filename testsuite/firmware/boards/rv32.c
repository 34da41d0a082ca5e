/* qemu's `virt` with 32-bit RISC-V. */
#include <stdint.h>

#include "board.h"

__asm__(".pushsection .vectors,\"ax\"\n"
        "la sp, stack_top\n"
        "j board_start\n"
        ".popsection");

void board_write(const char *text, size_t length)
{
    enum {
        DATA,
        STATUS = 5
    };
    volatile uint8_t *uart = (volatile uint8_t *)0x10000000;
    while (length-- > 0) {
        while (!(uart[STATUS] & 0x20))
            continue;
        uart[DATA] = (uint8_t)*text++;
    }
}

void board_stop(void)
{
    for (;;)
        *(volatile uint32_t *)0x100000 = 0x5555;
}
