/* Arm's MPS2 with AN385, a Cortex-M3: its UART. */
#include <stdint.h>

#include "board.h"

void board_write(const char *text, size_t length)
{
    enum {
        DATA,
        STATE,
        CONTROL,
        DIVIDER = 4
    };
    volatile uint32_t *uart = (volatile uint32_t *)0x40004000;
    uart[DIVIDER] = 16;
    uart[CONTROL] = 1;
    while (length-- > 0) {
        while (uart[STATE] & 1)
            continue;
        uart[DATA] = (uint8_t)*text++;
    }
}
