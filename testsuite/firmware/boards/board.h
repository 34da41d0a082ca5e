/* What the firmware of the tests and of the example has of its board. */
#ifndef BOARD_H
#define BOARD_H

#include <stddef.h>

void board_write(const char *text, size_t length);

/* Ends the emulator, which must run with -no-reboot. */
void board_stop(void) __attribute__((noreturn));

/* start.c: sets up .data and .bss, calls main, and stops. It runs no constructors. */
void board_start(void) __attribute__((noreturn));

/* On Cortex-M, firmware may define these. */
void HardFault_Handler(void);
void SysTick_Handler(void);

#endif
