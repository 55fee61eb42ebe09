#include "config.h"

#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "launch/modules.h"
#include "util/cli.h"
#include "util/installed.h"

static unsigned turned_on;

/* Puts `item` at the head of a variable's list, which colons separate. */
static void prepend(const char *variable, const char *item)
{
    const char *old = getenv(variable);
    struct stw_buffer list = {0};

    stw_put(&list, item);
    if (old && *old)
        stw_putf(&list, ":%s", old);
    need(!list.failed && setenv(variable, list.data, 1) == 0);
    stw_buffer_clear(&list);
}

static void turn_on_mpi(void)
{
    char *path = installed_module("mpi.so");

    if (!path)
        fail("--mpi: mpi.so is not installed; it is built for 64-bit Linux with the GNU C library");
    if (strpbrk(path, ": "))
        fail("--mpi: LD_PRELOAD cannot name %s, which has a space or a colon", path);
    prepend("LD_PRELOAD", path);
    /* AddressSanitizer would refuse to start behind the module, which replaces nothing of its. */
    prepend("ASAN_OPTIONS", "verify_asan_link_order=0");
    free(path);
}

void modules_turn_on(unsigned modules)
{
    turned_on = modules;
    if (modules & MODULE_MPI)
        turn_on_mpi();
}

void modules_note_unused(struct stw_run *run)
{
    if (turned_on & MODULE_MPI && run->mpi_ns == STW_ABSENT)
        need(stw_run_note(run, STW_NOTE_NO_MPI_CALLS, NULL, 1));
}
