#include "config.h"

#include "os/openmp_runtime.h"

bool stw_os_find_openmp(struct stw_openmp_runtime *runtime)
{
    (void)runtime;
    return false;
}
