/* A small heat solver with named regions.
 *
 *     cc -O2 solver.c $(pkg-config --cflags --libs stepwatch) -o solver
 *     stepwatch -- ./solver
 */
#include <stdio.h>
#include <stdlib.h>

#include <stepwatch.h>

enum {
    SIDE = 1024,
    CELLS = SIDE * SIDE,
    SWEEPS = 200
};

static void fill(double *grid)
{
    STEPWATCH_SCOPE("fill");
    for (size_t i = 0; i < CELLS; i++)
        grid[i] = (double)(i * 7919 % 1000);
    stepwatch_work(CELLS * sizeof *grid, "B");
}

static void smooth(const double *from, double *to)
{
    STEPWATCH_SCOPE("smooth");
    for (size_t i = SIDE; i < CELLS - SIDE; i++)
        to[i] = (from[i - 1] + from[i + 1] + from[i - SIDE] + from[i + SIDE]) / 4;
    stepwatch_work(CELLS - 2 * SIDE, "cells");
}

static double energy(const double *grid)
{
    STEPWATCH_SCOPE("energy");
    double sum = 0;

    for (size_t i = 0; i < CELLS; i++)
        sum += grid[i] * grid[i];
    return sum;
}

int main(void)
{
    double *grids = calloc(2, CELLS * sizeof *grids);
    double last = 0;

    if (!grids)
        return EXIT_FAILURE;
    fill(grids);
    for (size_t sweep = 0; sweep < SWEEPS; sweep++) {
        double *to = grids + (sweep + 1) % 2 * CELLS;

        stepwatch_begin("solve");
        smooth(grids + sweep % 2 * CELLS, to);
        last = energy(to);
        stepwatch_end("solve");
    }
    printf("energy %.6g\n", last);
    free(grids);
    return EXIT_SUCCESS;
}
