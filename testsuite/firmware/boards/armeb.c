/* qemu's `virt` with a big-endian Cortex-A15. */
#include <stdint.h>

#include "board.h"

__asm__(".pushsection .vectors,\"ax\"\n"
        "setend be\n"
        "ldr sp, =stack_top\n"
        "b board_start\n"
        ".ltorg\n"
        ".global board_stop\n"
        ".type board_stop, %function\n"
        "board_stop: ldr r0, =0x84000008\n" /* PSCI's SYSTEM_OFF */
        "hvc 0\n"
        ".ltorg\n"
        ".popsection");

void board_write(const char *text, size_t length)
{
    enum {
        DATA,
        FLAGS = 0x18
    };
    volatile uint8_t *uart = (volatile uint8_t *)0x09000000;
    while (length-- > 0) {
        while (uart[FLAGS] & 0x20)
            continue;
        uart[DATA] = (uint8_t)*text++;
    }
}
