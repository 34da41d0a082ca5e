/* Finding the dumps in what a console has shown. */
#ifndef BLKFLOW_FIRMWARE_LOG_H
#define BLKFLOW_FIRMWARE_LOG_H

#include "tools/firmware/dump.h"

/* Each Dump, intact or not, in the order of the log. Any bytes are safe to pass. It changes them,
 * and they must have room for a zero byte after `size`. */
GPtrArray *log_read(const Firmware *firmware, char *text, gsize size);

#endif
