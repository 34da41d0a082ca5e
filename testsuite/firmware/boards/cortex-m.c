/* The vector table, and a reset. */
#include <stdint.h>

#include "board.h"

extern char stack_top[];

__attribute__((weak)) void HardFault_Handler(void)
{
    board_stop();
}

__attribute__((weak)) void SysTick_Handler(void)
{
}

static const struct {
    void *stack;
    void (*handlers[15])(void);
} vectors __attribute__((used, section(".vectors"))) = {
    stack_top, {[0] = board_start, [2] = HardFault_Handler, [14] = SysTick_Handler}};

void board_stop(void)
{
    for (;;)
        *(volatile uint32_t *)0xe000ed0c = 0x05fa0004;
}
