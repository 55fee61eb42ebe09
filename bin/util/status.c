#include "config.h"

#include <errno.h>
#include <string.h>

#include "util/cli.h"
#include "util/status.h"

int refuse_command(const char *word, int error)
{
    size_t name = strspn(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_");

    if (error == ENOENT && name && word[name] == '=')
        complain("%s: command not found; to set a variable, write env %s COMMAND", word, word);
    else if (error == ENOENT && strpbrk(word, " |&;<>"))
        complain("%s: command not found; for a pipeline or a line of shell, write sh -c '%s'", word,
                 word);
    else
        complain("cannot run %s: %s", word, strerror(error));
    return error == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE;
}

int status_of_run(const struct stw_run *run)
{
    if (run->timed_out)
        return EXIT_TIMED_OUT;
    return (int)(run->signal == STW_ABSENT ? run->exit_code : EXIT_SIGNALLED + run->signal);
}
