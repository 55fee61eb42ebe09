/* stepwatch [OPTIONS] [--] CMD [ARG...] */
#include "config.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

#include "cli.h"
#include "launch/launch.h"
#include "output.h"
#include "report/file_name.h"

static const char help[] =
    "Usage: stepwatch [OPTIONS] [--] COMMAND [ARG...]\n"
    "Runs COMMAND, and reports its time, its memory and the regions inside it.\n"
    "\n"
    "  stepwatch -- ./solver big.dat         report on standard error\n"
    "  stepwatch -o run.json -- make -j8     save the report\n"
    "\n"
    "  -o, --output FILE    write the report here (repeatable; - is standard output)\n"
    "      --as FORMAT      text or json, whatever the file's ending\n"
    "      --all            show every region of a large tree\n"
    "      --trace-limit N  calls to keep for a timeline (1000000)\n"
    "  -V, --version    -h, --help\n"
    "\n"
    "Subcommands: clocks. More in 'man stepwatch'.\n";

enum {
    OPTION_AS = 256,
    OPTION_ALL,
    OPTION_TRACE_LIMIT,
};

static const struct option options[] = {
    {"output", required_argument, NULL, 'o'},
    {"as", required_argument, NULL, OPTION_AS},
    {"all", no_argument, NULL, OPTION_ALL},
    {"trace-limit", required_argument, NULL, OPTION_TRACE_LIMIT},
    {"version", no_argument, NULL, 'V'},
    {"help", no_argument, NULL, 'h'},
    {NULL, 0, NULL, 0},
};

static int refuse_command(const char *word, int error, bool may_be_subcommand)
{
    const char *nearest = may_be_subcommand && error == ENOENT ? nearest_subcommand(word) : NULL;

    if (nearest)
        complain("%s: command not found; did you mean 'stepwatch %s'?", word, nearest);
    else
        complain("cannot run %s: %s", word, strerror(error));
    return error == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE;
}

int run_main(int argc, char **argv)
{
    struct outputs outputs = {0};
    struct job job = JOB_DEFAULTS;
    int64_t trace_limit = 1000000;

    for (int option; (option = next_option(argc, argv, "+o:Vh", options, NULL)) != -1;) {
        if (option == 'o')
            outputs_add(&outputs, optarg, NULL);
        else if (option == OPTION_AS)
            outputs.as = format_named(optarg);
        else if (option == OPTION_ALL)
            outputs.all = true;
        else if (option == OPTION_TRACE_LIMIT)
            trace_limit = parse_count("--trace-limit", optarg, 1, 32000000);
        else
            print_and_exit(option == 'V' ? PACKAGE_STRING "\n" : help);
    }
    if (optind >= argc)
        fail("no command to run; see 'stepwatch --help'");
    outputs_check(&outputs);
    job.command = argv + optind;
    job.most_events = outputs_need_events(&outputs) ? (size_t)trace_limit : 0;

    struct launcher *launcher = launcher_open();
    struct stw_report report;

    need(stw_report_init(&report));

    struct stw_result *result =
        stw_report_add_result(&report, NULL, (const char *const *)job.command);
    struct stw_run *run = result ? stw_result_add_run(result) : NULL;

    need(run);
    stw_launcher_rank(&run->rank, &run->ranks);

    int error = launcher_run(launcher, &job, run);
    int status = (int)(run->signal == STW_ABSENT ? run->exit_code : EXIT_SIGNALLED + run->signal);
    bool interrupted = run->signal == SIGINT && launcher_interrupted(launcher) == SIGINT;

    if (error)
        status = refuse_command(job.command[0], error, optind == 1);
    else if (!outputs_write(&outputs, &report, stderr))
        status = EXIT_OWN_FAILURE;
    launcher_close(launcher);
    stw_report_clear(&report);
    outputs_clear(&outputs);
    if (interrupted)
        launch_die_of(SIGINT);
    return status;
}
