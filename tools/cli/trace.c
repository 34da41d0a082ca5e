/* `blkflow trace` */
#include "tools/cli/commands.h"

int command_trace(G_GNUC_UNUSED int argc, G_GNUC_UNUSED char **argv)
{
    complain("this version has no 'trace' yet");
    return STATUS_BAD_INPUT;
}
