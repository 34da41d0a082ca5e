/* SPDX-License-Identifier: MIT */
/* Flags and counts that interrupts may change too, in words of 32 bits. A processor without atomic
 * instructions masks the interrupts. If it is not known how, an interrupt's flag can be lost, and
 * counters=atomic does not link. */
#ifndef BLKFLOW_BARE_ATOMICS_H
#define BLKFLOW_BARE_ATOMICS_H

#include <stdint.h>

/* GCC would move 64 bits through the FPU, which may be off. */
#if defined __arm__ && defined __ARM_FP && !defined __clang__
#pragma GCC target("general-regs-only")
#endif

/* By its name, or a small variable would go where a linker script may not expect any. */
#define CLEARED __attribute__((section(".bss")))

typedef volatile uint32_t __attribute__((may_alias)) Word;

enum {
    LOW_HALF = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__,
    HIGH_HALF = !LOW_HALF
};

/* Until mask_interrupts turns out to know no way. */
#define HAS_ATOMIC_WORDS

/* Gives what restore_interrupts takes. */
static inline uintptr_t mask_interrupts(void)
{
    uintptr_t state = 0;
#if defined __ARM_ARCH_PROFILE && __ARM_ARCH_PROFILE == 'M'
    __asm__ volatile("mrs %0, primask\n\tcpsid i" : "=r"(state)::"memory");
#elif defined __arm__ && (defined __thumb2__ || !defined __thumb__)
    __asm__ volatile("mrs %0, cpsr" : "=r"(state));
    __asm__ volatile("msr cpsr_c, %0" ::"r"(state | 0xc0) : "memory");
#elif defined __riscv
    /* csrrci on mstatus.MIE, which the assembler would take only with Zicsr in -march. */
    __asm__ volatile(".insn i 0x73, 7, %0, x8, 0x300" : "=r"(state)::"memory");
#elif !defined __GCC_HAVE_SYNC_COMPARE_AND_SWAP_4
#undef HAS_ATOMIC_WORDS
#endif
    return state;
}

static inline void restore_interrupts(__attribute__((unused)) uintptr_t state)
{
#if defined __ARM_ARCH_PROFILE && __ARM_ARCH_PROFILE == 'M'
    __asm__ volatile("msr primask, %0" ::"r"(state) : "memory");
#elif defined __arm__ && (defined __thumb2__ || !defined __thumb__)
    __asm__ volatile("msr cpsr_c, %0" ::"r"(state) : "memory");
#elif defined __riscv
    __asm__ volatile(".insn i 0x73, 2, x0, %0, 0x300" ::"r"(state & 8) : "memory");
#endif
}

/* Gives the word as it was. */
static inline uint32_t add_to_word(Word *word, uint32_t amount)
{
#ifdef __GCC_HAVE_SYNC_COMPARE_AND_SWAP_4
    return __atomic_fetch_add(word, amount, __ATOMIC_RELAXED);
#else
    uintptr_t state = mask_interrupts();
    uint32_t old = *word;
    *word = old + amount;
    restore_interrupts(state);
    return old;
#endif
}

static inline void set_bits(Word *word, uint32_t bits)
{
#ifdef __GCC_HAVE_SYNC_COMPARE_AND_SWAP_4
    __atomic_fetch_or(word, bits, __ATOMIC_RELAXED);
#else
    uintptr_t state = mask_interrupts();
    *word |= bits;
    restore_interrupts(state);
#endif
}

static inline void increment_count(volatile uint64_t *count)
{
    Word *halves = (Word *)count;
    if (add_to_word(&halves[LOW_HALF], 1) == UINT32_MAX)
        add_to_word(&halves[HIGH_HALF], 1);
}

/* A carry between the two reads makes it too low, and never too high. */
static inline uint64_t read_count(volatile uint64_t *count)
{
    Word *halves = (Word *)count;
    uint64_t high = halves[HIGH_HALF];
    return high << 32 | halves[LOW_HALF];
}

/* Leaves what has been added meanwhile. */
static inline uint64_t take_count(volatile uint64_t *count)
{
    Word *halves = (Word *)count;
    uint64_t value = read_count(count);
    if (value) {
        add_to_word(&halves[LOW_HALF], -(uint32_t)value);
        add_to_word(&halves[HIGH_HALF], -(uint32_t)(value >> 32));
    }
    return value;
}

#endif
