/* Computes or waits as its arguments say, in order. Most take milliseconds: waiter spin 50 poll 300
 */
#include <arpa/inet.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <stepwatch.h>

static void spin(int ms)
{
    struct timespec start, now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    do {
        for (volatile int i = 0; i < 20000; i++)
            continue;
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    } while ((now.tv_sec - start.tv_sec) * 1000000000LL + now.tv_nsec - start.tv_nsec <
             ms * 1000000LL);
}

static void nap(int ms)
{
    nanosleep(&(struct timespec){ms / 1000, ms % 1000 * 1000000L}, NULL);
}

/* A socket on the loopback interface that listens, or one that is connected to such a socket. */
static int open_socket(int connected)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int server = socket(AF_INET, SOCK_STREAM, 0);
    int client = connected ? socket(AF_INET, SOCK_STREAM, 0) : server;

    if (bind(server, (void *)&address, sizeof address) || listen(server, 1) ||
        getsockname(server, (void *)&address, &(socklen_t){sizeof address}) ||
        (connected && connect(client, (void *)&address, sizeof address)))
        exit(77);
    return client;
}

static void wait_in_poll(int ms)
{
    poll(&(struct pollfd){open_socket(1), POLLIN, 0}, 1, ms);
}

static void wait_in_select(int ms)
{
    int fd = open_socket(1);
    fd_set set;

    FD_ZERO(&set);
    FD_SET(fd, &set);
    select(fd + 1, &set, NULL, NULL, &(struct timeval){ms / 1000, ms % 1000 * 1000L});
}

static void wait_in_epoll(int fd, int ms)
{
    struct epoll_event event = {.events = EPOLLIN};
    int epoll = epoll_create1(0);

    epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &event);
    epoll_wait(epoll, &event, 1, ms);
}

static void epoll_socket(int ms)
{
    wait_in_epoll(open_socket(1), ms);
}

/* An event loop with only its own wake-up channel. */
static void epoll_timer(int ms)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0)
        wait_in_epoll(ends[0], ms);
}

static void serve(int unused)
{
    (void)unused;
    close(accept(open_socket(0), NULL, NULL));
}

static sem_t never;

static void timed_wait(int ms)
{
    struct timespec limit;

    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_nsec += ms % 1000 * 1000000L;
    limit.tv_sec += ms / 1000 + limit.tv_nsec / 1000000000;
    limit.tv_nsec %= 1000000000;
    sem_timedwait(&never, &limit);
}

static void *park(void *unused)
{
    sem_wait(&never);
    return unused;
}

static void start_pool(int threads)
{
    pthread_attr_t small;
    pthread_t thread;

    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 1 << 18);
    while (threads-- > 0)
        pthread_create(&thread, &small, park, NULL);
}

static void *poll_in_thread(void *ms)
{
    wait_in_poll(*(int *)ms);
    return NULL;
}

static void join_worker(int ms)
{
    pthread_t thread;

    if (pthread_create(&thread, NULL, poll_in_thread, &ms) == 0)
        pthread_join(thread, NULL);
}

static void ignore_child(int ms)
{
    signal(SIGCHLD, SIG_IGN);
    if (fork() == 0) {
        spin(ms);
        _exit(0);
    }
    wait(NULL);
}

/* Two regions that take turns far more often than stepwatch looks. */
static void alternate(int rounds)
{
    while (rounds-- > 0) {
        stepwatch_begin("work");
        spin(2);
        stepwatch_end("work");
        stepwatch_begin("rest");
        nap(2);
        stepwatch_end("rest");
    }
}

static const struct {
    const char *name;
    void (*act)(int);
} actions[] = {
    {"spin", spin},           {"sleep", nap},
    {"poll", wait_in_poll},   {"select", wait_in_select},
    {"epoll", epoll_socket},  {"timer", epoll_timer},
    {"serve", serve},         {"timed", timed_wait},
    {"pool", start_pool},     {"join", join_worker},
    {"ignore", ignore_child}, {"alternate", alternate},
};

int main(int argc, char **argv)
{
    sem_init(&never, 0, 0);
    for (int at = 1; at + 1 < argc; at += 2) {
        if (strcmp(argv[at], "step") == 0)
            stepwatch_step(argv[at + 1]);
        for (size_t i = 0; i < sizeof actions / sizeof *actions; i++)
            if (strcmp(argv[at], actions[i].name) == 0)
                actions[i].act((int)strtol(argv[at + 1], NULL, 10));
    }
    return 0;
}
