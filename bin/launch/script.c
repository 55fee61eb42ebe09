#include "config.h"

#include "cli.h"

int script_main(int argc, char **argv)
{
    (void)argc;
    fail("%s is not implemented", argv[0]);
}
