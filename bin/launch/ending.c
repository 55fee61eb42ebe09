#include "config.h"

#include <errno.h>

#include "launch/ending.h"
#include "render/text.h"
#include "util/cli.h"

int refuse_command(const char *word, int error, bool may_be_subcommand)
{
    bool is_slip = may_be_subcommand && error == ENOENT;
    const char *nearest = is_slip ? nearest_subcommand(word) : NULL;

    if (is_slip && (strcmp(word, "help") == 0 || strcmp(word, "version") == 0))
        complain("%s: command not found; did you mean 'stepwatch --%s'?", word, word);
    else if (nearest)
        complain("%s: command not found; did you mean 'stepwatch %s'?", word, nearest);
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

bool is_innermost_open(const struct stw_row *region)
{
    STW_EACH_CHILD(child, region)
        if (child->unfinished)
            return false;
    return region->unfinished > 0;
}

void note_open_at_timeout(struct stw_run *run, const struct stw_run *so_far)
{
    struct stw_buffer path = {0};

    STW_EACH_ROW(region, &so_far->trees[STW_REGIONS]) {
        if (!is_innermost_open(region))
            continue;
        stw_buffer_truncate(&path, 0);
        stw_put_path(&path, region, "/", stw_put);
        need(stw_run_note(run, STW_NOTE_OPEN_AT_TIMEOUT, stw_buffer_text(&path), 1));
    }
    stw_buffer_clear(&path);
}
