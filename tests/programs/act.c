/* Does what its arguments say, in order: act begin a sleep 10 end a raise 9 */
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <stepwatch.h>

static long number(const char *text)
{
    return strtol(text, NULL, 10);
}

static void *call_in_thread(void *name)
{
    for (int i = 0; i < 1000; i++) {
        STEPWATCH_SCOPE(name);
    }
    return NULL;
}

static void run_threads(char *name)
{
    pthread_t threads[8];

    for (size_t i = 0; i < 8; i++)
        if (pthread_create(&threads[i], NULL, call_in_thread, name) != 0)
            abort();
    for (size_t i = 0; i < 8; i++)
        pthread_join(threads[i], NULL);
}

static void call_many(long count)
{
    for (long i = 0; i < 2 * count; i++) {
        char name[32];

        snprintf(name, sizeof name, "region %ld", i % count);
        STEPWATCH_SCOPE(name);
    }
}

/* Returns whether the word is one that takes a value. */
static int act_with_value(const char *word, char *value)
{
    const char *name = strcmp(value, "NULL") == 0 ? NULL : value;

    if (strcmp(word, "begin") == 0)
        stepwatch_begin(name);
    else if (strcmp(word, "end") == 0)
        stepwatch_end(name);
    else if (strcmp(word, "step") == 0)
        stepwatch_step(name);
    else if (strcmp(word, "call") == 0)
        stepwatch_scope_end(stepwatch_scope_begin(name));
    else if (strcmp(word, "work") == 0)
        stepwatch_work(1234.5, name);
    else if (strcmp(word, "threads") == 0)
        run_threads(value);
    else if (strcmp(word, "many") == 0)
        call_many(number(value));
    else if (strcmp(word, "sleep") == 0)
        nanosleep(&(struct timespec){number(value) / 1000, number(value) % 1000 * 1000000}, NULL);
    else if (strcmp(word, "output") == 0)
        printf("%d\n", stepwatch_output(name));
    else if (strcmp(word, "cd") == 0)
        return chdir(value) == 0;
    else if (strcmp(word, "unset") == 0)
        return unsetenv(value) == 0;
    else if (strcmp(word, "system") == 0)
        return system(value) == 0; /* NOLINT(cert-env33-c) */
    else if (strcmp(word, "raise") == 0)
        raise((int)number(value));
    else if (strcmp(word, "exit") == 0)
        exit((int)number(value));
    else if (strcmp(word, "_exit") == 0)
        _exit((int)number(value));
    else
        return 0;
    return 1;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "fork") == 0) {
            /* The child acts up to the next "done"; the parent waits, and goes on from there. */
            if (fork() != 0 && wait(NULL) > 0)
                while (i < argc && strcmp(argv[i], "done") != 0)
                    i++;
        } else if (strcmp(argv[i], "done") == 0) {
            return EXIT_SUCCESS;
        } else if (strcmp(argv[i], "exec") == 0) {
            execvp(argv[i + 1], argv + i + 1);
        } else if (strcmp(argv[i], "enable") == 0) {
            stepwatch_enable();
        } else if (strcmp(argv[i], "json") == 0 || strcmp(argv[i], "text") == 0) {
            stepwatch_report(stdout, argv[i][0] == 'j' ? STEPWATCH_JSON : STEPWATCH_TEXT);
        } else if (strcmp(argv[i], "locale") == 0) {
            if (!setlocale(LC_ALL, ""))
                abort();
        } else if (i + 1 < argc && act_with_value(argv[i], argv[i + 1])) {
            i++;
        } else {
            fprintf(stderr, "act: cannot %s\n", argv[i]);
            abort();
        }
    }
    return EXIT_SUCCESS;
}
