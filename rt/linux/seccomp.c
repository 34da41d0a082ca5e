/* SPDX-License-Identifier: MIT */
/* An interpreter for the part of classic BPF that seccomp accepts (seccomp_check_filter in Linux).
 */
#include "rt/linux/seccomp.h"

#include <linux/audit.h>
#include <linux/seccomp.h>
#include <string.h>

#include "rt/common/settings.h"

#ifdef __aarch64__
#define ARCHITECTURE AUDIT_ARCH_AARCH64
#elif defined __i386__
#define ARCHITECTURE AUDIT_ARCH_I386
#elif defined __arm__
#define ARCHITECTURE AUDIT_ARCH_ARM
#else
#define ARCHITECTURE AUDIT_ARCH_X86_64
#endif

enum {
    INSTRUCTION_TEXT = 2 * sizeof(struct sock_filter),
    LONGEST_ENTRY = 100000 /* the kernel takes a string of up to 128 KiB at exec */
};

typedef struct {
    uint32_t a, x, memory[BPF_MEMWORDS];
    uint32_t data[sizeof(struct seccomp_data) / sizeof(uint32_t)];
} Machine;

static uint32_t compute(unsigned operation, uint32_t a, uint32_t b)
{
    switch (operation) {
    case BPF_ADD:
        return a + b;
    case BPF_SUB:
        return a - b;
    case BPF_MUL:
        return a * b;
    case BPF_DIV:
        return a / b;
    case BPF_OR:
        return a | b;
    case BPF_AND:
        return a & b;
    case BPF_XOR:
        return a ^ b;
    case BPF_LSH:
        return a << b % 32;
    case BPF_RSH:
        return a >> b % 32;
    default:
        return -a;
    }
}

static uint32_t jump(struct sock_filter step, uint32_t a, uint32_t b)
{
    unsigned test = BPF_OP(step.code);
    bool holds = test == BPF_JEQ   ? a == b
                 : test == BPF_JGT ? a > b
                 : test == BPF_JGE ? a >= b
                                   : a & b;
    return test == BPF_JA ? step.k : holds ? step.jt : step.jf;
}

static uint32_t load(const Machine *machine, struct sock_filter step)
{
    switch (BPF_MODE(step.code)) {
    case BPF_ABS:
        return machine->data[step.k % sizeof machine->data / sizeof(uint32_t)];
    case BPF_MEM:
        return machine->memory[step.k % BPF_MEMWORDS];
    case BPF_LEN:
        return sizeof machine->data;
    default:
        return step.k;
    }
}

/* Returns the filter's action. */
static uint32_t interpret(const char *text, size_t count, Machine machine)
{
    struct sock_filter step;
    for (size_t at = 0; at < count && read_hex(text + at * INSTRUCTION_TEXT, &step, sizeof step);
         at++) {
        uint32_t operand = BPF_SRC(step.code) == BPF_X ? machine.x : step.k;
        switch (BPF_CLASS(step.code)) {
        case BPF_LD:
            machine.a = load(&machine, step);
            break;
        case BPF_LDX:
            machine.x = load(&machine, step);
            break;
        case BPF_ST:
        case BPF_STX:
            machine.memory[step.k % BPF_MEMWORDS] = step.code == BPF_ST ? machine.a : machine.x;
            break;
        case BPF_ALU:
            if (BPF_OP(step.code) == BPF_DIV && operand == 0)
                return SECCOMP_RET_KILL_THREAD;
            machine.a = compute(BPF_OP(step.code), machine.a, operand);
            break;
        case BPF_JMP:
            at += jump(step, machine.a, operand);
            break;
        case BPF_RET:
            return BPF_RVAL(step.code) == BPF_A ? machine.a : step.k;
        default:
            if (BPF_MISCOP(step.code) == BPF_TAX)
                machine.x = machine.a;
            else
                machine.a = machine.x;
        }
    }
    return SECCOMP_RET_KILL_THREAD;
}

/* A call that is made to fail with 0 would seem to have worked, so those are not made either. */
bool seccomp_permits(const char *filters, long number, const long arguments[SYS_ARGUMENTS])
{
    struct seccomp_data data = {.nr = (int)number, .arch = ARCHITECTURE};
    Machine machine = {0};
    for (int i = 0; i < SYS_ARGUMENTS; i++)
        data.args[i] = (unsigned long)arguments[i];
    memcpy(machine.data, &data, sizeof data);
    for (const char *end = filters; *filters; filters = ++end) {
        while (*end && *end != ',')
            end++;
        uint32_t action = interpret(filters, (end - filters) / INSTRUCTION_TEXT, machine) &
                          SECCOMP_RET_ACTION_FULL;
        if (!*end || (action != SECCOMP_RET_ALLOW && action != SECCOMP_RET_LOG))
            return false;
    }
    return true;
}

static bool permits(long number, const long arguments[SYS_ARGUMENTS])
{
    return seccomp_permits(setting(SETTING_FILTERS), number, arguments);
}

void seccomp_inherit(void)
{
    if (setting(SETTING_FILTERS))
        sys_filter = permits;
}

/* The memory is static, since the filter may forbid mmap. An empty filter permits nothing, and
 * stands in for strict mode and for what does not fit. Other threads read the text meanwhile, and
 * find it malformed. */
void seccomp_add(const struct sock_fprog *filter)
{
    static char entry[LONGEST_ENTRY];
    static bool is_busy;
    while (__atomic_test_and_set(&is_busy, __ATOMIC_ACQUIRE)) {
    }
    const char *old = setting(SETTING_FILTERS);
    if (!*entry) {
        char *end = text_copy(text_copy(entry, setting_name(SETTING_FILTERS)), "=");
        text_copy(end, !old ? "" : strlen(old) < sizeof entry / 2 ? old : ",");
    }
    size_t used = strlen(entry), count = filter ? filter->len : 0;
    if (used + count * INSTRUCTION_TEXT + 2 * sizeof "," > sizeof entry)
        count = 0;
    if (used + sizeof "," <= sizeof entry)
        text_copy(
            write_hex(entry + used, count ? filter->filter : NULL, count * sizeof *filter->filter),
            ",");
    setting_replace(SETTING_FILTERS, entry);
    seccomp_inherit();
    __atomic_clear(&is_busy, __ATOMIC_RELEASE);
}
