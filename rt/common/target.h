/* SPDX-License-Identifier: MIT */
/* The Linux targets that the runtime is written for, and the names of the system calls that differ
 * among them. `blkflow cc` compiles this file first, so these errors are what its user reads. */
#ifndef BLKFLOW_COMMON_TARGET_H
#define BLKFLOW_COMMON_TARGET_H

#include <features.h>
#include <sys/syscall.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "blkflow's runtime for Linux needs a little-endian target"
#elif __SIZEOF_POINTER__ != 8 && !defined __i386__ && !defined __ARM_EABI__
#error "of the 32-bit Linux targets, blkflow's runtime supports only x86 and ARM"
#elif __GCC_ATOMIC_LLONG_LOCK_FREE != 2
#error "blkflow's runtime needs atomic instructions of 64 bits: -march=i586, armv6k or later"
#elif defined __GLIBC__ && __GLIBC__ == 2 && __GLIBC_MINOR__ < 34 || defined __BIONIC__
#error "blkflow's runtime needs musl, or glibc 2.34 or later"
#elif !__has_include(<asm/types.h>)
#error "blkflow's runtime needs the kernel's headers, as in linux-libc-dev or linux-headers"
#endif

/* musl has no macro of its own. */
#ifndef __GLIBC__
#define TARGET_IS_MUSL 1
#endif

#if __SIZEOF_POINTER__ == 8
#define SYS_STAT SYS_newfstatat
#define SYS_FCNTL SYS_fcntl
#define SYS_MMAP SYS_mmap
#define SYS_ID(name) SYS_##name
#else
/* With _FILE_OFFSET_BITS=64 and no _TIME_BITS, libc's structures start as these calls have them. */
#define TARGET_IS_NARROW 1
#define SYS_STAT SYS_fstatat64
#define SYS_FCNTL SYS_fcntl64
#define SYS_MMAP SYS_mmap2
#define SYS_ID(name) SYS_##name##32
#ifdef SYS_clock_gettime32
#define SYS_OLD_CLOCK SYS_clock_gettime32
#else
#define SYS_OLD_CLOCK SYS_clock_gettime
#endif
#endif

#endif
