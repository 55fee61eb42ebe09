#include "config.h"

#include "cmd/subcommands.h"

int main(int argc, char **argv)
{
    return command_main(argc, argv);
}
