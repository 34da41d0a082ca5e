/* Tests that run on the board. */
#include <blkflow.h>

#include "board.h"
#include "heater.h"

static void test(const char *name, int measured, bool is_door_open, bool expected)
{
    blkflow_test_begin(name);
    bool is_on = heater_step(measured, 200, is_door_open);
    blkflow_test_end(is_on == expected ? BLKFLOW_PASSED : BLKFLOW_FAILED);
}

int main(void)
{
    test("heats when cold", 150, false, true);
    test("stops when the door opens", 150, true, false);
    test("rests when warm", 250, false, false);
    blkflow_dump(board_write);
    return 0;
}
