#include "config.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/buffer.h"
#include "base/hash.h"
#include "os/file_name.h"
#include "os/os.h"

enum {
    UNKNOWN = -1
};

static int64_t number_in(const char *variable)
{
    const char *text = variable ? stw_os_getenv(variable) : NULL;
    size_t digits = text ? strspn(text, "0123456789") : 0;

    return digits && digits < 10 && !text[digits] ? strtol(text, NULL, 10) : UNKNOWN;
}

/* The variables that a launcher sets for each rank. */
struct launcher {
    const char *rank;
    const char *size;
    const char *needed; /* without this one, `rank` means something else */
    const char *job[2]; /* together they tell its job from others */
};

/* One that is started by another comes before it. A Slurm batch script has a rank too, but only a
 * step that srun began has a number of tasks. */
static const struct launcher launchers[] = {
    {"RANK", "WORLD_SIZE", "TORCHELASTIC_RUN_ID", {"TORCHELASTIC_RUN_ID"}},
    {"OMPI_COMM_WORLD_RANK",
     "OMPI_COMM_WORLD_SIZE",
     NULL,
     {"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports"}},
    {"PMI_RANK", "PMI_SIZE", NULL, {"PMI_JOBID"}},
    {"PMI_ID", NULL, "PMI_PORT", {NULL}},
    {"PMIX_RANK", "SLURM_STEP_NUM_TASKS", NULL, {"PMIX_NAMESPACE"}},
    {"SLURM_PROCID",
     "SLURM_STEP_NUM_TASKS",
     "SLURM_STEP_NUM_TASKS",
     {"SLURM_JOB_ID", "SLURM_STEP_ID"}},
    {"RANK", "WORLD_SIZE", "WORLD_SIZE", {NULL}},
};

static const struct launcher *find_launcher(void)
{
    for (const struct launcher *at = launchers; at < launchers + STW_COUNT(launchers); at++)
        if (number_in(at->rank) != UNKNOWN && (!at->needed || stw_os_getenv(at->needed)))
            return at;
    return NULL;
}

void stw_launcher_rank(int64_t *rank, int64_t *ranks)
{
    const struct launcher *launcher = find_launcher();

    *rank = launcher ? number_in(launcher->rank) : UNKNOWN;
    *ranks = launcher ? number_in(launcher->size) : UNKNOWN;
    /* The size may be that of an enclosing Slurm step, and not of this job. */
    if (*ranks <= *rank)
        *ranks = UNKNOWN;
}

/* It is a hash, because one of the variables is the key that guards a job's network traffic. */
int64_t stw_launcher_job(void)
{
    const struct launcher *launcher = find_launcher();
    int64_t job = UNKNOWN;

    for (size_t i = 0; launcher && i < STW_COUNT(launcher->job) && launcher->job[i]; i++) {
        const char *text = stw_os_getenv(launcher->job[i]);

        if (text)
            job = stw_hash((uint32_t)job, text, strlen(text));
    }
    return job;
}

bool stw_has_ending(const char *name, const char *ending)
{
    size_t length = strlen(name);

    return length >= strlen(ending) && strcasecmp(name + length - strlen(ending), ending) == 0;
}

const char *stw_base_name(const char *path)
{
    for (const char *slash; (slash = strpbrk(path, STW_OS_SEPARATORS));)
        path = slash + 1;
    return path;
}

static const char *ending_of(const char *pattern)
{
    static const char trace[] = ".trace.json";
    const char *base = stw_base_name(pattern);
    const char *dot = strrchr(base, '.');

    if (stw_has_ending(base, trace))
        return base + strlen(base) - strlen(trace);
    return dot && dot != base ? dot : base + strlen(base);
}

static bool skip(const char **text, const char *word)
{
    bool found = strncmp(*text, word, strlen(word)) == 0;

    *text += found ? strlen(word) : 0;
    return found;
}

char *stw_file_name_of_rank(const char *pattern, int64_t rank, int64_t ranks)
{
    const char *ending = ending_of(pattern);
    bool is_stream = strcmp(pattern, "-") == 0 || stw_os_is_stream(pattern);
    struct stw_buffer name = {0};
    char host[256];

    stw_put(&name, "");
    for (const char *at = pattern;;) {
        if (at == ending && !is_stream && rank != UNKNOWN && ranks != 1 &&
            !strstr(pattern, "{rank}"))
            stw_putf(&name, ".%lld", (long long)rank);
        if (!*at)
            break;
        if (skip(&at, "{rank}")) {
            stw_put_integer(&name, rank == UNKNOWN ? 0 : rank);
        } else if (skip(&at, "{pid}")) {
            stw_put_integer(&name, stw_os_pid());
        } else if (skip(&at, "{host}")) {
            stw_os_host_name(host, sizeof host);
            stw_put(&name, host);
        } else {
            stw_put_char(&name, *at++);
        }
    }
    if (name.failed)
        stw_buffer_clear(&name);
    return name.data;
}

char *stw_file_name(const char *pattern)
{
    int64_t rank, ranks;

    stw_launcher_rank(&rank, &ranks);
    return stw_file_name_of_rank(pattern, rank, ranks);
}
