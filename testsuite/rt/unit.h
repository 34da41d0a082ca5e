/* A unit made by hand after rt/format/note.h, so that these tests need no plugin and know every
 * count.
 *
 * Including this gives a source file `counters`, `flags` and a note. The table is filler. The id
 * starts with the letter UNIT, by which dump.c names the counts: "a3" for counter 3 of unit a,
 * "a.3" for its flag 3. Another BUILD makes it a changed unit.
 */
#ifndef BLKFLOW_TEST_UNIT_H
#define BLKFLOW_TEST_UNIT_H

#include <stdint.h>

#include "testsuite/rt/scenario.h"

#ifndef UNIT
#define UNIT 'a'
#endif
#ifndef BUILD
#define BUILD 0
#endif
#ifndef COUNTERS
#define COUNTERS 8
#endif
#ifndef FLAGS
#define FLAGS 3
#endif
#ifndef COUNTER_MODE
#define COUNTER_MODE 0
#endif
#ifndef TABLE_SIZE
#define TABLE_SIZE 20
#endif
#ifndef VERSION
#define VERSION 1
#endif
#ifndef TAIL_ALIGNMENT
#define TAIL_ALIGNMENT 4096
#endif

#define TEXT(x) #x
#define NUMBER(x) TEXT(x)
#define IN_SECTION __attribute__((section("blkflow_counters"), used))

static volatile uint64_t counters[COUNTERS] IN_SECTION;
static volatile uint8_t flags[FLAGS] IN_SECTION;

/* clang-format off */
__asm__(".pushsection blkflow_counters, \"awG\", @progbits, unit_head, comdat\n"
        ".balign 4096\n.weak unit_head\n.hidden unit_head\nunit_head: .quad 0\n.popsection\n"
        ".pushsection blkflow_counters_end, \"awG\", @progbits, unit_tail, comdat\n"
        ".balign " NUMBER(TAIL_ALIGNMENT) "\n"
        ".weak unit_tail\n.hidden unit_tail\nunit_tail: .quad 0\n.popsection\n"
        ".pushsection .note.blkflow, \"aR\", @note\n.balign 4\n"
        "1: .long 8, 4f - 2f, 1\n.asciz \"blkflow\"\n"
        "2: .long " NUMBER(VERSION) ", 3f - 2b\n"
        ".long " NUMBER(UNIT) ", " NUMBER(BUILD) ", 0, 0\n"
        ".long " NUMBER(COUNTER_MODE) "\n"
        ".long " NUMBER(COUNTERS) ", " NUMBER(FLAGS) ", 0, 4f - 3f\n"
        ".quad counters - 1b, flags - 1b, unit_head - 1b, unit_tail - 1b\n"
        "3: .fill " NUMBER(TABLE_SIZE) ", 1, 7\n"
        "4: .balign 4\n.popsection\n");
/* clang-format on */

extern void blkflow_announce(void) __attribute__((weak));

__attribute__((constructor(101))) static void announce(void)
{
    if (blkflow_announce)
        blkflow_announce();
}

#endif
