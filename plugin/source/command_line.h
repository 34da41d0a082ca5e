/* The compiler's options, as the table records them. */
#ifndef BLKFLOW_SOURCE_COMMAND_LINE_H
#define BLKFLOW_SOURCE_COMMAND_LINE_H

/* Those that GCC gives in DW_AT_producer, but for any that would make two builds of the same code
 * differ. The text is the unit's. */
const char *options_for_record();

#endif
