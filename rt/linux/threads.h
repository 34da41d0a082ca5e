/* SPDX-License-Identifier: MIT */
/* Seeing each thread start, to give it an area (areas.h). */
#ifndef BLKFLOW_LINUX_THREADS_H
#define BLKFLOW_LINUX_THREADS_H

#include <pthread.h>
#include <stdbool.h>

typedef int ThreadMaker(pthread_t *thread, const pthread_attr_t *attributes,
                        void *(*function)(void *), void *argument);

/* The calling thread, which libc has started by itself, is about to run the program's code. */
void thread_arrives(void);

/* While this is on, the threads that libc starts for the calling one are expected. Gives the old
 * setting. */
bool thread_expects_others(bool expects);

/* Whether `function` is this runtime's pthread_create. */
bool is_own_thread_maker(const void *function);

#endif
