#include "config.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "gpu/opencl_driver.h"
#include "launch/posix/gpu_drivers.h"
#include "os/loader.h"

enum {
    PATIENCE_SECONDS = 10
};

/* Starting the driver would take long, and a program that does so leaves its own note. */
static const char *examine_cuda(const char *module)
{
    static char reason[200];

    (void)module;
    return stw_library_open(STW_CUDA_LIBRARY, reason, sizeof reason)
               ? "the program finished no CUDA command"
               : "no CUDA driver is installed: cannot load " STW_CUDA_LIBRARY;
}

static const char *examine_opencl(const char *module)
{
    const char *reason = stw_opencl_load();

    if (reason)
        return reason;
    return dlopen(module, RTLD_LAZY | RTLD_NOLOAD)
               ? "the program finished no OpenCL command through " STW_OPENCL_LIBRARY
               : "this " STW_OPENCL_LIBRARY " does not support layers, as ocl-icd 2.3 does";
}

/* Drivers start threads, catch signals and print, so a child loads them. */
static void examine_in_child(const char *(*examine)(const char *), const char *module, char *answer,
                             size_t size)
{
    int ends[2];

    if (pipe(ends) != 0)
        return;

    pid_t child = fork();

    if (child == 0) {
        int null = open("/dev/null", O_WRONLY);

        dup2(null, STDOUT_FILENO);
        dup2(null, STDERR_FILENO);

        const char *text = examine(module);

        _exit(write(ends[1], text, strlen(text)) < 0);
    }
    close(ends[1]);
    if (child > 0 && poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, 1000 * PATIENCE_SECONDS) > 0) {
        ssize_t length = read(ends[0], answer, size - 1);

        if (length > 0)
            answer[length] = '\0';
    } else if (child > 0) {
        kill(child, SIGKILL);
    }
    close(ends[0]);
    while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
}

const char *why_no_cuda(void)
{
    static char answer[256];

    if (!*answer)
        examine_in_child(examine_cuda, NULL, answer, sizeof answer);
    return *answer ? answer : "the CUDA driver does not load";
}

const char *why_no_opencl(const char *module)
{
    static char answer[256];

    if (!*answer)
        examine_in_child(examine_opencl, module, answer, sizeof answer);
    return *answer ? answer : "the OpenCL drivers do not load";
}
