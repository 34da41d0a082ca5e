/* As testsuite/random/coupling/runner.c, for a board. */
#include <blkflow.h>

#include "../random/coupling/library.h"
#include "board.h"
#include "library.h"

extern const int numbers[], number_count;

int run(int first);

int main(void)
{
    start_run(numbers, number_count);
    print_number(run(input()), " ");
    print_number(checksum(), "\n");
    blkflow_dump(board_write);
    return 0;
}
