/* Loads on the recorder, each with a count that the report must match. */
#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <stepwatch.h>

enum {
    MOST_THREADS = 1000
};

static pthread_barrier_t everyone;
static atomic_bool stop;
static uint64_t random_state = 1;

static void must(int condition, const char *what)
{
    if (!condition) {
        perror(what);
        exit(EXIT_FAILURE);
    }
}

static uint32_t next_random(void)
{
    random_state = random_state * UINT64_C(6364136223846793005) + 1;
    return (uint32_t)(random_state >> 32);
}

static void call_numbered(long number)
{
    char name[32];

    snprintf(name, sizeof name, "%ld", number);
    STEPWATCH_SCOPE(name);
}

static void run_threads(size_t count, void *(*work)(void *), void (*meanwhile)(void))
{
    static pthread_t threads[MOST_THREADS];
    pthread_attr_t small;

    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 1 << 20);
    for (size_t i = 0; i < count; i++)
        must(pthread_create(&threads[i], &small, work, NULL) == 0, "pthread_create");
    if (meanwhile)
        meanwhile();
    for (size_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    pthread_attr_destroy(&small);
}

static void *work_together(void *unused)
{
    STEPWATCH_SCOPE("worker");
    pthread_barrier_wait(&everyone);
    for (long i = 0; i < 1000; i++)
        call_numbered(i % 10);
    return unused;
}

static void *work_briefly(void *unused)
{
    STEPWATCH_SCOPE("brief");
    return unused;
}

/* Keeps the library's locks busy: threads come and go, and the ledger grows. */
static void *churn(void *unused)
{
    for (long i = 0; !stop; i++) {
        pthread_t thread;

        call_numbered(i % 5000);
        if (i % 50 == 0 && pthread_create(&thread, NULL, work_briefly, NULL) == 0)
            pthread_join(thread, NULL);
    }
    return unused;
}

static void fork_often(void)
{
    for (int i = 0; i < 300; i++) {
        pid_t child = fork();
        int status;

        must(child >= 0, "fork");
        if (child == 0) {
            stepwatch_begin("child");
            stepwatch_end("child");
            _exit(0);
        }
        must(waitpid(child, &status, 0) == child && status == 0, "child");
    }
    stop = 1;
}

_Noreturn static void call_for_ever(long number, volatile long *progress)
{
    char name[32];

    snprintf(name, sizeof name, "%ld", number);
    stepwatch_begin(name);
    for (;;) {
        stepwatch_begin("outer");
        stepwatch_begin("inner");
        stepwatch_end("inner");
        stepwatch_end("outer");
        ++*progress;
    }
}

/* Prints, as JSON, how many calls each killed child had finished by its own count. */
static void kill_often(void)
{
    volatile long *progress =
        mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    must(progress != MAP_FAILED, "mmap");
    for (long i = 0; i < 1000; i++) {
        *progress = 0;

        pid_t child = fork();

        must(child >= 0, "fork");
        if (child == 0)
            call_for_ever(i, progress);
        /* Every fourth is killed whenever, perhaps while it opens its ledger. */
        do
            nanosleep(&(struct timespec){.tv_nsec = (long)(next_random() % 400000)}, NULL);
        while (i % 4 && !*progress);
        kill(child, SIGKILL);
        waitpid(child, NULL, 0);
        printf("%s%ld", i ? "," : "[", *progress);
    }
    puts("]");
}

static int open_ledger(void)
{
    char pattern[4096];
    glob_t found;

    snprintf(pattern, sizeof pattern, "%s/%ld-*.ledger", getenv("STEPWATCH_LEDGER"),
             (long)getpid());
    must(glob(pattern, 0, NULL, &found) == 0, pattern);

    int fd = open(found.gl_pathv[0], O_RDWR);

    must(fd >= 0, "open");
    globfree(&found);
    return fd;
}

static void use_everything(long from)
{
    for (long i = from; i < from + 3000; i++) {
        stepwatch_step(i % 2 ? "odd" : "even");
        call_numbered(i / 20);
        STEPWATCH_SCOPE_SAMPLED("hot");
        stepwatch_work(1, "B");
    }
    stepwatch_step(NULL);
}

static void overwrite(long seed)
{
    use_everything(0);

    int fd = open_ledger();
    long words = seed % 3 ? 20 * seed : 40000;

    random_state = (uint64_t)seed;
    for (long i = 0; i < words; i++) {
        uint32_t word = next_random() >> next_random() % 32;

        must(pwrite(fd, &word, sizeof word,
                    (off_t)(next_random() % 16384 + (seed > 2) * 16384) * 4) > 0,
             "pwrite");
    }
    close(fd);
    use_everything(1500);
    run_threads(4, work_briefly, NULL);
    must(stepwatch_report(stdout, STEPWATCH_JSON) == 0, "stepwatch_report");
}

static void starve(int resource, rlim_t amount, long regions)
{
    struct rlimit limit;

    must(getrlimit(resource, &limit) == 0, "getrlimit");
    limit.rlim_cur = amount;
    must(setrlimit(resource, &limit) == 0, "setrlimit");
    for (long i = 0; i < regions; i++)
        call_numbered(i);
}

int main(int argc, char **argv)
{
    const char *load = argc > 1 ? argv[1] : "";
    long number = argc > 2 ? strtol(argv[2], NULL, 10) : 0;

    if (strcmp(load, "together") == 0) {
        pthread_barrier_init(&everyone, NULL, MOST_THREADS);
        run_threads(MOST_THREADS, work_together, NULL);
    } else if (strcmp(load, "brief") == 0) {
        struct stat ledger;

        for (long i = 0; i < number / 10; i++)
            run_threads(10, work_briefly, NULL);
        must(fstat(open_ledger(), &ledger) == 0, "fstat");
        printf("%ld\n", (long)ledger.st_blocks * 512);
    } else if (strcmp(load, "fork") == 0) {
        run_threads(2, churn, fork_often);
    } else if (strcmp(load, "kill") == 0) {
        kill_often();
    } else if (strcmp(load, "overwrite") == 0) {
        overwrite(number);
    } else if (strcmp(load, "files") == 0 || strcmp(load, "memory") == 0) {
        for (long i = 0; i < number; i++)
            call_numbered(i);
        starve(load[0] == 'f' ? RLIMIT_NOFILE : RLIMIT_AS, 0, 5000);
        _exit(0);
    } else if (strcmp(load, "user") == 0) {
        for (long i = 0; i < number + 5000; i++) {
            must(i != number || setuid(65534) == 0, "setuid");
            call_numbered(i);
        }
        _exit(0);
    } else {
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
