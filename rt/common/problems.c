/* SPDX-License-Identifier: MIT */
/* The words for each Problem. */
#include <string.h>

#include "rt/common/system.h"

/* Unlike glibc's strerror, these neither translate nor allocate. */
static const char *errno_text(int number)
{
#ifdef TARGET_IS_MUSL
    return strerror(number);
#else
#pragma weak strerrordesc_np
    return strerrordesc_np ? strerrordesc_np(number) : NULL;
#endif
}

const char *problem_text(Problem problem)
{
    switch (problem) {
    case PROBLEM_LOST_DUMP:
        return "its log lacks a part of what the target ran";
    case PROBLEM_NOT_A_FILE:
        return "not a regular file";
    case PROBLEM_NOT_A_DATABASE:
        return "not a blkflow database";
    case PROBLEM_VERSION:
        return "written by another version of blkflow";
    case PROBLEM_DAMAGED:
        return "cut short or damaged; 'blkflow merge' can save its intact runs";
    case PROBLEM_LOCKED:
        return "another process is rewriting it";
    case PROBLEM_REPLACED:
        return "it was replaced while the program ran";
    case PROBLEM_NOTE_VERSION:
        return "compiled by another version of blkflow";
    case PROBLEM_LAYOUT:
        return "the linker did not give its counters whole pages";
    case PROBLEM_SET_ID:
        return "a program with probes is set-user-ID or set-group-ID, or is started by one";
    case PROBLEM_FILE_SYSTEM:
        return "its file system is not known to keep shared counts exact; record on a local disk "
               "or in /dev/shm, and merge to here";
    case PROBLEM_SECCOMP:
        return "a seccomp filter forbids a system call that recording needs";
    case PROBLEM_STATIC:
        return "a program with probes is linked statically, without this version's librtblk.a";
    case PROBLEM_FOREIGN:
        return "a program with probes is for another machine or C library, and has no runtime; "
               "link it with 'blkflow cc'";
    case PROBLEM_NO_RUNTIME:
        return "a program with probes was started where it cannot read librtblk.so";
    case PROBLEM_SHARED_RUN:
        return "a child that shares its parent's run loaded probes or began a test";
    case PROBLEM_DELETED:
        return "the database was deleted or overwritten while the command ran";
    case PROBLEM_KILLED:
        return "'blkflow run' did not record its end";
    case PROBLEM_TOO_LARGE:
        return "larger than the limit of 16 GiB for a database";
    case PROBLEM_UNANNOUNCED:
        return "a library with probes came by dlmopen, or the linked runtime's blkflow_announce is "
               "not exported";
    case PROBLEM_OTHER_RUNTIME:
        return "a program has the librtblk.a of an earlier version; link it again";
    case PROBLEM_SEGMENT:
        return "the program sets %gs, which its probes need; compile all of it with "
               "-fplugin-arg-blkflow-counters=atomic";
    case PROBLEM_TOO_MANY_LINKS:
        return "values went between more pairs of places than a table of 1 GiB holds";
    case PROBLEM_NO_COUPLING:
        return "level=program needs a 64-bit target";
    default:
        break;
    }
    const char *text = problem >= 0 ? errno_text(problem) : NULL;
    return text ? text : "unknown error";
}
