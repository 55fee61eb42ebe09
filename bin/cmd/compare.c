/* stepwatch compare [OPTIONS] OLD NEW */
#include "config.h"

#include "analysis/changes.h"
#include "analysis/gather.h"
#include "cmd/input.h"
#include "cmd/subcommands.h"
#include "format/views.h"
#include "util/cli.h"

static const char help[] =
    "Usage: stepwatch compare [OPTIONS] OLD NEW\n"
    "Shows what changed between two saved JSON reports, stepwatch's or hyperfine's.\n"
    "\n"
    "  stepwatch compare main.json branch.json\n"
    "  stepwatch compare --fail-if-slower 5 -o comment.md main.json branch.json\n"
    "\n"
    "      --fail-if-slower PERCENT  exit with 1 if NEW is worse by more than this\n"
    "      --metric METRIC           judge wall (default), cpu, memory or region:PATH\n"
    "  -o, --output FILE             write here, not to standard output (repeatable)\n"
    "      --as FORMAT               text, json, csv, markdown or html\n"
    "      --all                     show every region, changed or not\n"
    "  -h, --help\n"
    "\n"
    "More in 'man stepwatch-compare'.\n";

enum {
    OPTION_AS = 256,
    OPTION_ALL,
    OPTION_METRIC,
    OPTION_FAIL_IF_SLOWER,
};

static const struct option options[] = {
    {"output", required_argument, NULL, 'o'},
    {"as", required_argument, NULL, OPTION_AS},
    {"all", no_argument, NULL, OPTION_ALL},
    {"metric", required_argument, NULL, OPTION_METRIC},
    {"fail-if-slower", required_argument, NULL, OPTION_FAIL_IF_SLOWER},
    {"help", no_argument, NULL, 'h'},
    {NULL, 0, NULL, 0},
};

static struct stw_report read_side(const char *path, const struct outputs *outputs)
{
    struct gathering gathering = {0};

    input_read(path, false, outputs, &(struct receiver){gather, &gathering});
    gather_finish(&gathering);
    for (size_t i = 0; i < gathering.report.result_count; i++) {
        struct stw_result *result = &gathering.report.results[i];

        if (result->side)
            fail("%s is a comparison already; 'stepwatch report' shows it", path);
        need((result->file = strdup(path)));
    }
    return gathering.report;
}

static void check_row(const struct stw_report *report, size_t pairs, const struct metric *metric)
{
    const struct stw_row_type *type = &stw_row_types[metric->row_kind];

    for (size_t i = 0; i < pairs; i++)
        if (!isnan(report->comparisons[i].baseline_value) ||
            !isnan(report->comparisons[i].candidate_value))
            return;
    fail("neither report has a %s '%s'%s", type->singular, metric->path,
         type->nested ? "; give its whole path, with / between the names" : "");
}

static bool has_only_exited(const struct stw_result *result)
{
    const struct stw_run *last = &result->runs[result->run_count - 1];

    return !stw_run_is_rank(last) && last->exit_code > 0 && !last->timed_out;
}

/* A run that broke off is quick, and must not pass for an improvement. */
static bool can_judge(const struct stw_report *report, const struct stw_comparison *pair)
{
    const struct stw_result *before = &report->results[pair->baseline];
    const struct stw_result *after = &report->results[pair->candidate];
    struct stw_buffer old_flaws = {0}, new_flaws = {0};

    put_flaws(&old_flaws, before);
    put_flaws(&new_flaws, after);

    /* Some commands, such as diff, do all their work and then exit with 1. */
    bool alike = strcmp(stw_buffer_text(&old_flaws), stw_buffer_text(&new_flaws)) == 0 &&
                 (!new_flaws.size || has_only_exited(after));
    bool known = !isnan(pair->baseline_value) && !isnan(pair->candidate_value);

    if (!alike)
        complain("cannot judge '%s': %s in %s", after->name,
                 new_flaws.size ? new_flaws.data : old_flaws.data,
                 new_flaws.size ? after->file : before->file);
    else if (!known)
        complain("cannot judge '%s': %s has no figure for %s", after->name,
                 isnan(pair->baseline_value) ? before->file : after->file, pair->metric);
    stw_buffer_clear(&old_flaws);
    stw_buffer_clear(&new_flaws);
    return alike && known;
}

/* With an interval all of it must be past the limit; with none, the change itself decides. */
static int gate(const struct stw_report *report, size_t pairs, double percent)
{
    int status = EXIT_SUCCESS;

    for (size_t i = 0; i < pairs; i++) {
        const struct stw_comparison *pair = &report->comparisons[i];
        bool past =
            (pair->candidate_value - pair->baseline_value) * 100 > pair->baseline_value * percent;
        bool shown = pair->method == STW_SINGLE ? past : is_shown_slower(pair, percent);

        if (!can_judge(report, pair)) {
            status = EXIT_OWN_FAILURE;
        } else if (past || shown) {
            complain("%s of '%s' is %s, %s the limit of %g%%", pair->metric,
                     report->results[pair->candidate].name, show_change(pair->ratio).text,
                     shown ? "past" : "but the runs vary too much to show that it is past",
                     percent);
            status = shown && !status ? EXIT_FAILURE : status;
        }
    }
    return status;
}

int compare_main(int argc, char **argv)
{
    struct outputs outputs = {0};
    struct metric metric = {0};
    double limit = (double)NAN;

    for (int option; (option = next_option(argc, argv, "o:h", options, "compare")) != -1;) {
        if (option == 'o')
            outputs_add(&outputs, optarg, NULL);
        else if (option == OPTION_AS)
            outputs.as = format_named(optarg);
        else if (option == OPTION_ALL)
            outputs.all = true;
        else if (option == OPTION_METRIC)
            metric = metric_parse(optarg);
        else if (option == OPTION_FAIL_IF_SLOWER)
            limit = parse_number("--fail-if-slower", optarg, 0, 1e6);
        else
            print_and_exit(help);
    }
    if (argc - optind != 2)
        fail("compare takes two reports, OLD and NEW%s",
             argc - optind > 2 ? "; merge ranks first, with 'stepwatch report -o ALL.json FILE...'"
                               : "; see 'stepwatch compare --help'");
    outputs_check(&outputs);

    struct stw_report report = read_side(argv[optind], &outputs);
    struct stw_report newer = read_side(argv[optind + 1], &outputs);
    size_t pairs = changes_find(&report, &newer, &metric);
    int status = EXIT_SUCCESS;

    stw_report_clear(&newer);
    if (!pairs)
        fail("%s and %s have no command in common", argv[optind], argv[optind + 1]);
    if (metric.path)
        check_row(&report, pairs, &metric);
    if (outputs_need_events(&outputs))
        trace_check(&report);
    if (!outputs_write(&outputs, &report, stdout))
        status = EXIT_OWN_FAILURE;
    else if (!isnan(limit))
        status = gate(&report, pairs, limit);
    stw_report_clear(&report);
    outputs_clear(&outputs);
    return status;
}
