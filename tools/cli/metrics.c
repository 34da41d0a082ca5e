/* `blkflow metrics` */
#include "tools/cli/commands.h"

int command_metrics(G_GNUC_UNUSED int argc, G_GNUC_UNUSED char **argv)
{
    complain("this version has no 'metrics' yet");
    return STATUS_BAD_INPUT;
}
