/* CUPTI's activity records, as rows.
 *
 * CUPTI hands a buffer back only when all the commands in it have finished, and on a busy device
 * the newest buffer never gets there before it is full. So that a killed program loses little, a
 * buffer is limited to the records of a fraction of a second, at the pace of the latest launches.
 */
#include "config.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "connect/gpu/cuda_source.h"
#include "connect/gpu/cupti_api.h"

enum {
    MOST_RECORDS = 512,
    /* The limit doubles after so many buffers, and falls if fewer than FEW come between flushes. */
    MANY_BUFFERS = 32,
    FEW_BUFFERS = 4,
    CLOCK_STEP_NS = 1000000,
    /* Ids of streams do not repeat, so those that are this far apart share a lane. */
    LANES = 4096,
};

static atomic_uint record_limit = 1;
static atomic_uint recent_buffers;

/* These two are under the tally's lock. The offset turns CUPTI's time into the system clock's. */
static int64_t clock_offset;
static uint32_t lanes[LANES];

static const char *const directions[] = {
    [STW_CUPTI_ACTIVITY_MEMCPY_KIND_HTOD] = STW_COPY("host", "device"),
    [STW_CUPTI_ACTIVITY_MEMCPY_KIND_HTOA] = STW_COPY("host", "device"),
    [STW_CUPTI_ACTIVITY_MEMCPY_KIND_DTOH] = STW_COPY("device", "host"),
    [STW_CUPTI_ACTIVITY_MEMCPY_KIND_ATOH] = STW_COPY("device", "host"),
    [STW_CUPTI_ACTIVITY_MEMCPY_KIND_ATOA] = STW_COPY("device", "device"),
    [STW_CUPTI_ACTIVITY_MEMCPY_KIND_ATOD] = STW_COPY("device", "device"),
    [STW_CUPTI_ACTIVITY_MEMCPY_KIND_DTOA] = STW_COPY("device", "device"),
    [STW_CUPTI_ACTIVITY_MEMCPY_KIND_DTOD] = STW_COPY("device", "device"),
    [STW_CUPTI_ACTIVITY_MEMCPY_KIND_HTOH] = STW_COPY("host", "host"),
    [STW_CUPTI_ACTIVITY_MEMCPY_KIND_PTOP] = STW_COPY("device", "peer"),
};

struct command {
    const char *name;
    uint64_t start;
    uint64_t end;
    uint64_t bytes;
    uint32_t stream;
    uint32_t correlation;
    bool moves_data;
};

static void request_buffer(uint8_t **buffer, size_t *size, size_t *most_records)
{
    unsigned limit = record_limit;

    if (++recent_buffers % MANY_BUFFERS == 0 && limit < MOST_RECORDS)
        record_limit = 2 * limit;
    *most_records = limit;
    *size = (size_t)(limit + 16) * STW_CUPTI_LARGEST_RECORD;
    *buffer = malloc(*size);
}

/* False for a record of another kind, which the program's own profiler may have asked for. */
static bool read_record(const uint32_t *kind, struct command *command)
{
    const struct stw_cupti_kernel *kernel = (const void *)kind;
    const struct stw_cupti_transfer *transfer = (const void *)kind;

    if (*kind == STW_CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
        *command = (struct command){.name = kernel->name ? kernel->name : "(unnamed)",
                                    .start = kernel->start,
                                    .end = kernel->end,
                                    .stream = kernel->stream,
                                    .correlation = kernel->correlation};
        return true;
    }
    if (*kind != STW_CUPTI_ACTIVITY_KIND_MEMCPY && *kind != STW_CUPTI_ACTIVITY_KIND_MEMCPY2 &&
        *kind != STW_CUPTI_ACTIVITY_KIND_MEMSET)
        return false;
    *command = (struct command){.name = "copy",
                                .start = transfer->start,
                                .end = transfer->end,
                                .bytes = transfer->bytes,
                                .stream = transfer->stream,
                                .correlation = transfer->correlation,
                                .moves_data = true};
    if (*kind == STW_CUPTI_ACTIVITY_KIND_MEMSET)
        command->name = STW_FILL;
    else if (transfer->direction < STW_COUNT(directions) && directions[transfer->direction])
        command->name = directions[transfer->direction];
    if (*kind == STW_CUPTI_ACTIVITY_KIND_MEMCPY2)
        command->correlation = ((const struct stw_cupti_peer_copy *)transfer)->correlation;
    return true;
}

/* False if it has no time. */
static bool add_command(const struct command *command)
{
    struct stw_command_row *row =
        stw_tally_row(stw_cuda_region_of(command->correlation), command->name, command->moves_data);
    uint32_t *lane = &lanes[command->stream % LANES];

    if (row)
        stw_tally_launch(row);
    if (!command->start || command->end < command->start)
        return false;
    if (!*lane)
        *lane = stw_tally_new_lane();
    if (row)
        stw_tally_add(row, command->start + (uint64_t)clock_offset, command->end - command->start,
                      command->bytes, *lane);
    return true;
}

static void read_buffer(struct CUctx_st *context, uint32_t stream, uint8_t *buffer, size_t size,
                        size_t used)
{
    struct command commands[64];
    const uint32_t *record = NULL;
    uint64_t untimed = 0;
    size_t dropped = 0;

    (void)size;
    for (bool more = used > 0; more;) {
        size_t count = 0;

        while (count < STW_COUNT(commands) &&
               (more = stw_cupti.next_record(buffer, used, &record) == 0))
            count += read_record(record, &commands[count]);
        stw_tally_lock();
        for (size_t i = 0; i < count; i++)
            untimed += !add_command(&commands[i]);
        stw_tally_unlock();
    }
    free(buffer);
    stw_cupti.dropped(context, stream, &dropped);
    stw_tally_note("CUPTI did not time a command: it was unfinished at exit, or memory ran out",
                   untimed + dropped);
}

/* CUPTI keeps the time of day, which can be set. Smaller differences are only noise. */
static void compare_clocks(void)
{
    uint64_t before = stw_system_clock_ns();
    uint64_t theirs = 0;

    if (stw_cupti.now(&theirs) != 0)
        return;

    uint64_t after = stw_system_clock_ns();

    stw_tally_lock();
    if (clock_offset < (int64_t)(before - theirs) - CLOCK_STEP_NS ||
        clock_offset > (int64_t)(after - theirs) + CLOCK_STEP_NS || !clock_offset)
        clock_offset = (int64_t)(after - theirs);
    stw_tally_unlock();
}

unsigned stw_cuda_start_records(void)
{
    static const unsigned kinds[] = {
        STW_CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, STW_CUPTI_ACTIVITY_KIND_MEMCPY,
        STW_CUPTI_ACTIVITY_KIND_MEMCPY2, STW_CUPTI_ACTIVITY_KIND_MEMSET};
    unsigned error = stw_cupti.use_buffers(request_buffer, read_buffer);

    compare_clocks();
    for (size_t i = 0; !error && i < STW_COUNT(kinds); i++)
        error = stw_cupti.enable_records(kinds[i]);
    return error;
}

void stw_cuda_flush_records(bool last)
{
    if (atomic_exchange(&recent_buffers, 0) < FEW_BUFFERS)
        record_limit = (record_limit + 3) / 4;
    compare_clocks();
    stw_cupti.flush(last ? STW_CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
}
