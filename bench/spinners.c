/* Shares a fixed amount of arithmetic among threads, and prints its milliseconds: spinners COUNT */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    MOST_THREADS = 64,
    STEPS = 700000000
};

static int count;

static void *spin(void *unused)
{
    uint64_t value = 1;

    for (long i = 0; i < (count > 1 ? 2 : 1) * (long)STEPS / count; i++) {
        value *= value | 3;
        __asm__ volatile("" : "+r"(value));
    }
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t threads[MOST_THREADS];
    struct timespec start, end;

    count = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1;
    if (count < 1 || count > MOST_THREADS)
        return 2;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (int i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, spin, NULL);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("%.3f\n",
           (double)(end.tv_sec - start.tv_sec) * 1e3 + (double)(end.tv_nsec - start.tv_nsec) / 1e6);
    return 0;
}
