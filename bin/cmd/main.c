#include "config.h"

#include "util/cli.h"

int main(int argc, char **argv)
{
    return command_main(argc, argv);
}
