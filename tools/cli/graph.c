/* `blkflow graph` */
#include "tools/cli/commands.h"

int command_graph(G_GNUC_UNUSED int argc, G_GNUC_UNUSED char **argv)
{
    complain("this version has no 'graph' yet");
    return STATUS_BAD_INPUT;
}
