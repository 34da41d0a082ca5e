/* What test programs need of a C library, which the big-endian board lacks. */
#ifndef FIRMWARE_LIBRARY_H
#define FIRMWARE_LIBRARY_H

/* Then one character of `end`. */
void print_number(long long number, const char *end);

#endif
