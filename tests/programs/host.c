/* Loads and unloads a plug-in twice, from a thread that outlives it, and is not itself linked with
 * the library. Fails if that left a thread, a signal handler or a descriptor behind. */
#include <dirent.h>
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static int count_entries(const char *path)
{
    DIR *directory = opendir(path);
    int count = 0;

    while (directory && readdir(directory))
        count++;
    if (directory)
        closedir(directory);
    return count;
}

static int count_belongings(void)
{
    int count = count_entries("/proc/self/task") + count_entries("/proc/self/fd");
    struct sigaction action;

    for (int number = 1; number < 32; number++)
        count += sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_DFL;
    return count;
}

static void *use_plugin(void *path)
{
    int before = count_belongings();

    for (int i = 0; i < 2; i++) {
        void *plugin = dlopen(path, RTLD_NOW);
        void *symbol = plugin ? dlsym(plugin, "plugin_work") : NULL;
        void (*work)(void);

        if (!symbol)
            abort();
        memcpy(&work, &symbol, sizeof work);
        work();
        dlclose(plugin);
    }
    return count_belongings() == before ? path : NULL;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    void *result = NULL;

    if (argc == 2 && pthread_create(&thread, NULL, use_plugin, argv[1]) == 0)
        pthread_join(thread, &result);
    return result ? EXIT_SUCCESS : EXIT_FAILURE;
}
