/* stepwatch begin, end, step and region */
#include "config.h"

#include <inttypes.h>
#include <string.h>

#include "cmd/subcommands.h"
#include "observe/journal.h"
#include "observe/launcher.h"
#include "os/os.h"
#include "util/cli.h"
#include "util/status.h"

static const char help[] =
    "Usage: stepwatch step [NAME]     end the step before, and begin this one\n"
    "       stepwatch begin NAME      begin a region inside the open one\n"
    "       stepwatch end [NAME]      end that region, or the innermost\n"
    "       stepwatch region NAME -- COMMAND [ARG...]\n"
    "                                 run COMMAND as a region; safe in parallel\n"
    "Marks the parts of a script that is run as 'stepwatch -- ./script'.\n"
    "\n"
    "  stepwatch step fetch; git pull; stepwatch step build; make\n"
    "  ls *.png | xargs -P 8 -n 1 stepwatch region shrink -- optipng\n"
    "\n"
    "Outside such a run these only run COMMAND. Put -- before a NAME of -h or --help.\n"
    "More in 'man stepwatch'.\n";

/* From a sandbox with no way out, the report cannot even be told that it misses something. */
static bool record(struct call call, const char *name)
{
    bool recorded = journal_write(call, name);

    if (!recorded && journal_run_is_in_other_namespace())
        complain("steps cannot be recorded from this sandbox; let it write to STEPWATCH_TMPDIR");
    return recorded;
}

static int run_region(const char *name, char *const *command)
{
    struct call call = {
        .kind = CALL_OPEN, .scope = journal_new_scope(), .outer = journal_own_scope()};
    struct job job = JOB_DEFAULTS;
    struct stw_run run;
    char setting[64];

    snprintf(setting, sizeof setting, STW_ENV_SCOPE "=%" PRIu64, call.scope);
    job.command = command;
    job.environment = (char *[]){setting, NULL};
    stw_run_init(&run);
    if (!record(call, name))
        return refuse_command(command[0], launch_instead(command));

    int error = launch_within(&job, &run);

    call.kind = run.signal == STW_ABSENT ? CALL_CLOSE : CALL_KILLED;
    journal_write(call, NULL);
    if (error)
        return refuse_command(command[0], error);
    /* Whatever started this must see the same end as it does outside a run. */
    if (run.signal != STW_ABSENT)
        launch_die_of((int)run.signal);
    return (int)run.exit_code;
}

int script_main(int argc, char **argv)
{
    const char *verb = argv[0];
    bool is_region = strcmp(verb, "region") == 0;
    enum call_kind kind = *verb == 'b' ? CALL_BEGIN : *verb == 'e' ? CALL_END : CALL_STEP;
    char **word = argv + 1;

    if (argc > 1 && (strcmp(*word, "--help") == 0 || strcmp(*word, "-h") == 0))
        print_and_exit(help);
    if (argc > 1 && strcmp(*word, "--") == 0 &&
        (!is_region || (argc > 3 && strcmp(word[2], "--") == 0)))
        word++;

    const char *name = *word ? *word++ : NULL;

    if (name ? is_region && word == argv + 2 && strcmp(name, "--") == 0
             : is_region || kind == CALL_BEGIN)
        fail("%s needs a name; see 'stepwatch %s --help'", verb, verb);
    if (name && strlen(name) > STW_MAX_NAME)
        fail("a name may have %d bytes, and this one has %zu", STW_MAX_NAME, strlen(name));
    if (is_region) {
        word += *word && strcmp(*word, "--") == 0;
        if (!*word)
            fail("region needs a command, as in 'stepwatch region NAME -- COMMAND'");
        return run_region(name, word);
    }
    if (*word)
        fail("%s takes one name; put quotes around a name that has spaces", verb);
    record((struct call){.kind = kind, .scope = journal_own_scope()}, name);
    return EXIT_SUCCESS;
}
