/* The BBC micro:bit, a Cortex-M0: its UART. */
#include <stdint.h>

#include "board.h"

void board_write(const char *text, size_t length)
{
    enum {
        START = 0x008 / 4,
        READY = 0x11c / 4,
        ENABLE = 0x500 / 4,
        DATA = 0x51c / 4
    };
    volatile uint32_t *uart = (volatile uint32_t *)0x40002000;
    uart[ENABLE] = 4;
    uart[START] = 1;
    while (length-- > 0) {
        uart[READY] = 0;
        uart[DATA] = (uint8_t)*text++;
        while (!uart[READY])
            continue;
    }
}
