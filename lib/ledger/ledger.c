#include "config.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ledger/ledger.h"
#include "os/os.h"

enum {
    CACHE_LINE = 64,
    FIRST_REFILL = 1024,
    LARGEST_REFILL = 32768,
    MOST_SEGMENTS = 96,
};

/* A mapping cannot move while threads write to it, so the ledger grows by further mappings. */
struct segment {
    char *base;
    size_t size;
};

static stw_os_mutex mutex = STW_OS_MUTEX_INIT;

static struct {
    bool tried;
    bool full;
    char path[4096]; /* empty for a ledger in plain memory */
    struct stw_ledger_header *header;
    struct segment segments[MOST_SEGMENTS];
    size_t segment_count;
    size_t size;
    struct stw_pool shared; /* what threads refill their pools from */
    struct stw_pool private;
    size_t private_size;
} ledger;

/* Unlike the ledger, this passes to a forked child. */
static struct {
    char directory[sizeof ledger.path];
    uint64_t scope;
} home;

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

/* Growing by a quarter keeps both the number of mappings and the unused space small. */
static size_t growth(size_t so_far, size_t needed)
{
    return round_up(needed > so_far / 4 ? needed : so_far / 4, STW_OS_GRANULE);
}

static bool add_segment(size_t size)
{
    if (ledger.segment_count == MOST_SEGMENTS || size > STW_LEDGER_MAX_SIZE - ledger.size)
        return false;

    char *base =
        ledger.path[0] ? stw_os_map_file(ledger.path, ledger.size, size) : stw_os_map_private(size);

    if (!base)
        return false;
    ledger.segments[ledger.segment_count] = (struct segment){base, size};
    stw_ledger_order();
    ledger.segment_count++;
    ledger.shared = (struct stw_pool){.next = base, .left = size, .offset = (uint32_t)ledger.size};
    ledger.size += size;
    return true;
}

static bool grow_shared(size_t needed)
{
    if (!ledger.full)
        ledger.full = !add_segment(growth(ledger.size, needed)) && !add_segment(growth(0, needed));
    return !ledger.full;
}

static bool grow_private(size_t needed)
{
    size_t size = growth(ledger.private_size, needed);
    char *base = ledger.full ? NULL : stw_os_map_private(size);

    if (!base) {
        ledger.full = true;
        return false;
    }
    ledger.private = (struct stw_pool){.next = base, .left = size};
    ledger.private_size += size;
    return true;
}

static char *take(struct stw_pool *pool, size_t size)
{
    char *taken = pool->next;

    pool->next += size;
    pool->left -= size;
    pool->offset += (uint32_t)size;
    return taken;
}

static void *allocate(struct stw_pool *pool, size_t size, struct stw_pool *source,
                      bool (*grow)(size_t))
{
    if (pool->left < size) {
        int saved = errno;
        size_t refill = pool->refill ? pool->refill : FIRST_REFILL;
        size_t wanted = round_up(size > refill ? size : refill, FIRST_REFILL);

        stw_os_lock(&mutex);
        stw_os_shield(&mutex);
        if (source->left >= size || grow(wanted)) {
            pool->left = wanted < source->left ? wanted : source->left;
            pool->offset = source->offset;
            pool->next = take(source, pool->left);
            pool->refill = refill < LARGEST_REFILL ? 2 * refill : refill;
        }
        stw_os_unlock(&mutex);
        errno = saved;
    }
    return pool->left < size ? NULL : take(pool, size);
}

void *stw_private_add(struct stw_pool *pool, size_t size)
{
    return allocate(pool, round_up(size, CACHE_LINE), &ledger.private, grow_private);
}

void *stw_ledger_add(struct stw_pool *pool, size_t size, uint32_t parent, uint32_t *offset)
{
    size = round_up(size, CACHE_LINE);

    struct stw_entry *entry = allocate(pool, size, &ledger.shared, grow_shared);

    if (!entry)
        return NULL;
    entry->size = (uint32_t)size;
    stw_ledger_order();
    entry->parent = parent;
    if (offset)
        *offset = pool->offset - (uint32_t)size;
    return entry;
}

bool stw_ledger_locate(void)
{
    const char *directory = stw_os_getenv(STW_ENV_DIRECTORY);
    const char *scope = stw_os_getenv(STW_ENV_SCOPE);

    snprintf(home.directory, sizeof home.directory, "%s", directory ? directory : "");
    home.scope = scope ? strtoull(scope, NULL, 10) : 0;
    return home.directory[0] != '\0';
}

static bool name_file(uint64_t started_ns, const char *ending)
{
    int length = snprintf(ledger.path, sizeof ledger.path, "%s/%" PRId64 "-%" PRIx64 "%s",
                          home.directory, stw_os_pid(), started_ns, ending);

    return length > 0 && (size_t)length < sizeof ledger.path;
}

static void open_ledger(void)
{
    uint64_t started_ns = stw_system_clock_ns();

    stw_clock_start();
    if (home.directory[0] &&
        !(name_file(started_ns, STW_LEDGER_ENDING) && add_segment(STW_OS_GRANULE))) {
        if (name_file(started_ns, STW_LOST_ENDING))
            stw_os_leave_marker(ledger.path);
        ledger.path[0] = '\0';
    }
    /* Plain memory still serves a report that the program asks for itself. */
    if (!ledger.segment_count && !add_segment(STW_OS_GRANULE))
        return;

    struct stw_ledger_header *header = (void *)take(&ledger.shared, sizeof *header);

    header->version = STW_LEDGER_VERSION;
    header->pid = stw_os_pid();
    header->scope = home.scope;
    header->started_ns = started_ns;
    grow_private(1);
    header->calibration = *stw_clock_calibration();
    snprintf(header->clock, sizeof header->clock, "%s", stw_clock_name());
    stw_ledger_order();
    header->magic = STW_LEDGER_MAGIC;
    ledger.header = header;
}

bool stw_ledger_open(void)
{
    int saved = errno;

    stw_os_lock(&mutex);
    stw_os_shield(&mutex);
    if (!ledger.tried)
        open_ledger();
    ledger.tried = true;

    bool is_open = ledger.header != NULL;

    stw_os_unlock(&mutex);
    errno = saved;
    return is_open;
}

bool stw_ledger_is_open(void)
{
    return ledger.header != NULL;
}

void stw_ledger_list_sampling(struct stw_sampling_entry *entry, uint32_t offset)
{
    stw_os_lock(&mutex);
    entry->older = ledger.header->newest_sampling;
    stw_ledger_order();
    ledger.header->newest_sampling = offset;
    stw_os_unlock(&mutex);
}

void stw_ledger_count_untracked(void)
{
    stw_os_lock(&mutex);
    if (ledger.header)
        ledger.header->untracked_calls++;
    stw_os_unlock(&mutex);
}

/* Takes no lock: a signal handler may call exit() in a thread that holds it. */
void stw_ledger_mark_exit(void)
{
    if (ledger.header)
        ledger.header->exited_ns = stw_system_clock_ns();
}

void *stw_ledger_copy(size_t *size)
{
    size_t count = ledger.header ? ledger.segment_count : 0;

    *size = 0;
    for (size_t i = 0; i < count; i++)
        *size += ledger.segments[i].size;

    char *copy = count ? malloc(*size) : NULL;

    for (size_t i = 0, at = 0; copy && i < count; at += ledger.segments[i++].size)
        memcpy(copy + at, ledger.segments[i].base, ledger.segments[i].size);
    return copy;
}

void stw_ledger_forget(void)
{
    for (size_t i = 0; i < ledger.segment_count; i++)
        stw_os_unmap(ledger.segments[i].base, ledger.segments[i].size);
    memset(&ledger, 0, sizeof ledger);
    mutex = (stw_os_mutex)STW_OS_MUTEX_INIT;
}
