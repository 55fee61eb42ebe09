#include "config.h"

#include "cli.h"

int bench_main(int argc, char **argv)
{
    (void)argc;
    fail("%s is not implemented", argv[0]);
}
