/* For coupling.sh: code without probes that calls `caller`, while a fast timer calls the same
 * functions as that does. With SWITCHES_TASKS, a second task on a Cortex-M calls them instead. */
#include <blkflow.h>
#include <stdint.h>

#include "board.h"

int named(int, int), aimed(int, int), last(int, int), wide(int, int, int, int, int);
void caller(int is_odd), handler(int is_odd);

enum {
    ROUNDS = 5000,
    NAMED_ROUNDS = 200,
    LEAST_TICKS = 100
};

static volatile unsigned ticks;

static void intrude(void)
{
    unsigned turn = ticks++;
    if (turn % 5 == 0)
        named(1, 0);
    else if (turn % 5 == 1)
        aimed(1, 0);
    else if (turn % 5 == 2)
        last(1, 0);
    else if (turn % 5 == 3)
        wide(0, 0, 0, 1, 0);
    else
        handler((int)(turn & 1));
}

#ifdef __riscv
#define WITH_CSR(code) ".option push\n.option arch, +zicsr\n" code "\n.option pop"

static void set_timer(void)
{
    volatile uint32_t *now = (volatile uint32_t *)0x200bff8, *due = (volatile uint32_t *)0x2004000;
    due[0] = *now + 20 + ticks % 97;
    due[1] = 0;
}

__attribute__((interrupt, aligned(4))) static void trap(void)
{
    intrude();
    set_timer();
}

static void start_timer(void)
{
    set_timer();
    __asm__ volatile(WITH_CSR("csrw mtvec, %0\ncsrs mie, %1\ncsrsi mstatus, 8")::"r"(trap),
                     "r"(0x80));
}

static void stop_timer(void)
{
    __asm__ volatile(WITH_CSR("csrci mstatus, 8"));
}
#else
static volatile uint32_t *const timer = (volatile uint32_t *)0xe000e010;

static void set_timer(void)
{
    timer[1] = 50 + ticks % 197;
    timer[2] = 0;
    timer[0] = 7;
}

static void stop_timer(void)
{
    timer[0] = 0;
    *(volatile uint32_t *)0xe000ed04 = 1 << 25; /* nor is it pending */
}

#ifdef SWITCHES_TASKS
static uint32_t stack[512] __attribute__((aligned(8)));
static uint32_t *waiting = &stack[512 - 16];

static void task(void)
{
    for (;;)
        intrude();
}

__attribute__((used)) static uint32_t *next_task(uint32_t *current)
{
    uint32_t *next = waiting;
    waiting = current;
    set_timer();
    return next;
}

__attribute__((naked)) void SysTick_Handler(void)
{
    __asm__("push {r4-r11}\nmov r4, lr\nmov r0, sp\nbl next_task\n"
            "mov sp, r0\nmov lr, r4\npop {r4-r11}\nbx lr");
}
#else
void SysTick_Handler(void)
{
    stop_timer();
    intrude();
    set_timer();
}
#endif

static void start_timer(void)
{
#ifdef SWITCHES_TASKS
    waiting[14] = (uintptr_t)task & ~1U;
    waiting[15] = 1 << 24; /* Thumb */
#endif
    set_timer();
}
#endif

int main(void)
{
#ifdef NAMES_TESTS
    blkflow_dump(board_write);
    for (int i = 0; i < NAMED_ROUNDS; i++) {
        blkflow_test_begin((char[]){(char)('a' + i / 26), (char)('a' + i % 26), 0});
        start_timer();
        caller(i & 1);
        stop_timer();
        blkflow_test_end(BLKFLOW_PASSED);
    }
#else
    start_timer();
    for (int i = 0; i < ROUNDS; i++)
        caller(i & 1);
    stop_timer();
#endif
    if (ticks > LEAST_TICKS)
        blkflow_dump(board_write);
    return 0;
}
