#include "config.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "launch/launch.h"
#include "util/cli.h"

int launch_instead(char *const *command)
{
    execvp(command[0], command);
    return errno;
}

void launch_die_of(int signal)
{
    /* A core dump of stepwatch would overwrite the command's. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    sigaction(signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    raise(signal);
    exit(EXIT_SIGNALLED + signal);
}
