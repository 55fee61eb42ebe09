#include "config.h"

#include "launch/modules.h"
#include "util/cli.h"

void modules_turn_on(unsigned modules)
{
    if (modules & MODULE_MPI)
        fail("--mpi is not available on Windows");
    if (modules & MODULE_GPU)
        fail("--gpu is not available on Windows");
}
