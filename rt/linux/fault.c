/* SPDX-License-Identifier: MIT */
/* Noting the signal and the instruction of a fault.
 *
 * The handler stands in only for the default action, and then lets that happen: it sends the
 * signal again with the same details and returns, so the process dies in the context of the
 * fault, and a core file or a debugger shows what it would have shown anyway.
 */
#include <ucontext.h>
#include <unistd.h>

#include "rt/linux/access.h"
#include "rt/linux/areas.h"
#include "rt/linux/bases.h"
#include "rt/linux/exit_mutex.h"
#include "rt/linux/guest.h"
#include "rt/linux/runtime.h"

/* A handler of the program's own that asks for an alternate stack may come to run on this one. */
enum {
    STACK_SIZE = 1 << 20
};

static const int fault_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGSYS};
enum {
    FAULT_SIGNAL_COUNT = sizeof fault_signals / sizeof *fault_signals
};

/* libc's own, rather than the wrapper in preload.c, a sanitizer's or a mock. */
static int libc_sigaction(int signal, const struct sigaction *action, struct sigaction *old)
{
    return sys_allows(SYS_rt_sigaction, signal, action, old, sizeof(uint64_t))
               ? flavour_sigaction(signal, action, old)
               : -1;
}

#ifdef __i386__
#define PROGRAM_COUNTER REG_EIP
#else
#define PROGRAM_COUNTER REG_RIP
#endif

/* 0 unless an instruction caused the signal and did not complete. */
static uintptr_t faulting_instruction(const siginfo_t *info, const ucontext_t *context)
{
    if (info->si_code <= 0 || info->si_signo == SIGSYS)
        return 0;
#if defined __x86_64__ || defined __i386__
    bool after_int3 = info->si_signo == SIGTRAP && info->si_code == SI_KERNEL;
    return context->uc_mcontext.gregs[PROGRAM_COUNTER] - after_int3;
#elif defined __aarch64__
    return context->uc_mcontext.pc;
#elif defined __arm__
    return context->uc_mcontext.arm_pc;
#else
    (void)context;
    return 0;
#endif
}

#ifdef __x86_64__
enum {
    GS_PREFIX = 0x65
};

static bool is_readable(uintptr_t address)
{
    return sys_word_is((const void *)(address & -sizeof(uint32_t)), 0) || errno == EAGAIN;
}

/* A probe faults in a module that the runtime does not know, since no area has pages for that, and
 * on a page of its area for which the disk has no room. Its instruction starts with the prefix, and
 * would not fault with the base 0. The kernel tells no address if that is past the last. */
static bool is_stopped_probe(const siginfo_t *info, const ucontext_t *context)
{
    uintptr_t code = faulting_instruction(info, context), address = (uintptr_t)info->si_addr;
    return (info->si_signo == SIGSEGV || info->si_signo == SIGBUS) && code && code != address &&
           is_readable(code) && *(const uint8_t *)code == GS_PREFIX &&
           (info->si_code == SI_KERNEL || is_readable(address - (uintptr_t)base_get()));
}
#else
/* A module's probes add the base only after base_connect, when each area has their pages. One that
 * has added it could not go on with another. */
static bool is_stopped_probe(const siginfo_t *info, const ucontext_t *context)
{
    (void)info;
    (void)context;
    return false;
}
#endif

static void set_default(int signal)
{
    libc_sigaction(signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
}

static void on_fault(int signal, siginfo_t *info, void *context)
{
    KEEP_ERRNO;
    if (is_stopped_probe(info, context) && area_leave()) {
        run_thread_shares();
        return;
    }
    if (signal == SIGSEGV && base_is_foreign() && run_uses_bases())
        access_report_loss("", program_invocation_name, PROBLEM_SEGMENT);
    run_dies(signal, faulting_instruction(info, context));
    set_default(signal);
    long process = sys_pid(), thread = sys_call(SYS_gettid);
    /* qemu-user, known by its lack of robust lists, would take the details for a fault of its own.
     */
    if (!exit_mutex_works() || sys_call(SYS_rt_tgsigqueueinfo, process, thread, signal, info) != 0)
        sys_call(SYS_tgkill, process, thread, signal);
}

static const struct sigaction catching = {.sa_sigaction = on_fault,
                                          .sa_flags = SA_SIGINFO | SA_ONSTACK};

bool is_fault_handler(void (*handler)(int))
{
    return handler == catching.sa_handler;
}

static bool is_armed(int signal)
{
    struct sigaction old;
    return libc_sigaction(signal, NULL, &old) == 0 && is_fault_handler(old.sa_handler);
}

/* A handler of the program's own might jump out, so only with ours in place is death certain. */
void fault_aborts_at(uintptr_t call)
{
    if (run_is_recorded() && is_armed(SIGABRT))
        run_dies(SIGABRT, call);
}

/* Under a filter that would keep the handler from passing the signal on, there is none. */
static void arm(int signal)
{
    struct sigaction old;
    if (sys_allows(SYS_rt_sigreturn) && sys_allows(SYS_getpid) && sys_allows(SYS_gettid) &&
        sys_allows(SYS_tgkill, 0, 0, signal) && libc_sigaction(signal, NULL, &old) == 0 &&
        old.sa_handler == SIG_DFL)
        libc_sigaction(signal, &catching, NULL);
}

/* Without a stack of its own the handler could not run after a stack overflow. */
static void provide_stack(void)
{
    stack_t stack;
    if (sys_call(SYS_sigaltstack, NULL, &stack) != 0 || !(stack.ss_flags & SS_DISABLE))
        return;
    stack = (stack_t){.ss_sp = sys_map(NULL, STACK_SIZE, -1, 0), .ss_size = STACK_SIZE};
    if (stack.ss_sp)
        sys_call(SYS_sigaltstack, &stack, NULL);
}

void faults_arm(void)
{
    provide_stack();
    for (int i = 0; i < FAULT_SIGNAL_COUNT; i++)
        arm(fault_signals[i]);
}

void faults_rearm(int signal)
{
    for (int i = 0; i < FAULT_SIGNAL_COUNT; i++)
        if (fault_signals[i] == signal && run_is_recorded())
            arm(signal);
}

void faults_disarm(void)
{
    for (int i = 0; i < FAULT_SIGNAL_COUNT; i++)
        if (is_armed(fault_signals[i]))
            set_default(fault_signals[i]);
}
