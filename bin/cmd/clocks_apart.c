/* `stepwatch clocks` in a statically linked command, which cannot load GPU drivers itself. */
#include "config.h"

#include <string.h>

#include "cmd/subcommands.h"
#include "launch/launch.h"
#include "util/cli.h"
#include "util/installed.h"

int clocks_main(int argc, char **argv)
{
    char *path = installed_file("/", "stepwatch-clocks");

    (void)argc;
    if (!path)
        fail("%s/stepwatch-clocks is missing from this installation", STW_MODULEDIR);

    /* It takes the whole command line, of which argv is the part from the subcommand on. */
    argv[-1] = path;
    fail("cannot run %s: %s", path, strerror(launch_instead(argv - 1)));
}
