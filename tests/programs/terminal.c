/* terminal [type TEXT | see TEXT | pause MS]...: uses bash on a pseudo-terminal, then hangs up.
 * Prints all that the terminal shows, and fails if it waits 30 seconds for something. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

static char shown[1 << 20];
static size_t shown_size;
static size_t seen;

_Noreturn static void become_shell(int master)
{
    setsid();

    int slave = open(ptsname(master), O_RDWR);

    ioctl(slave, TIOCSCTTY, 0);
    ioctl(slave, TIOCSWINSZ, &(struct winsize){.ws_row = 30, .ws_col = 100});
    for (int fd = 0; fd < 3; fd++)
        dup2(slave, fd);
    for (int fd = 3; fd < 100; fd++)
        close(fd);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    setenv("PS1", "ready> ", 1);
    setenv("TERM", "xterm", 1);
    setenv("NO_COLOR", "1", 1);
    setenv("HISTFILE", "/dev/null", 1);
    execlp("bash", "bash", "--norc", "--noediting", "-i", NULL);
    _exit(EXIT_FAILURE);
}

static int see(int master, const char *text)
{
    const char *found;

    while (!(found = memmem(shown + seen, shown_size - seen, text, strlen(text)))) {
        ssize_t got = poll(&(struct pollfd){master, POLLIN, 0}, 1, 30000) > 0
                          ? read(master, shown + shown_size, sizeof shown - shown_size)
                          : 0;

        if (got <= 0) {
            fprintf(stderr, "never saw: %s\n", text);
            return 0;
        }
        shown_size += (size_t)got;
    }
    seen = (size_t)(found - shown) + strlen(text);
    return 1;
}

int main(int argc, char **argv)
{
    int master = posix_openpt(O_RDWR | O_NOCTTY);

    if (master < 0 || grantpt(master) != 0 || unlockpt(master) != 0)
        return EXIT_FAILURE;
    if (fork() == 0)
        become_shell(master);

    int done = see(master, "ready> ");

    for (int i = 1; done && i + 1 < argc; i += 2) {
        if (strcmp(argv[i], "see") == 0)
            done = see(master, argv[i + 1]);
        else if (strcmp(argv[i], "pause") == 0)
            poll(NULL, 0, (int)strtol(argv[i + 1], NULL, 10));
        else
            done = write(master, argv[i + 1], strlen(argv[i + 1])) > 0;
    }
    close(master);
    wait(NULL);
    fwrite(shown, 1, shown_size, stdout);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
