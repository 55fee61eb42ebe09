#include "config.h"

#include "analysis/parse.h"
#include "util/cli.h"

enum {
    FLAGS = JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES
};

/* What jansson is given in place of a list: this plus its index, which no report holds. */
static const long long first_list = -(INT64_C(1) << 62);

/* jansson's many small values come from large blocks and are freed with them, which saves a third
 * of the time. Its allocator takes no context. */
struct block {
    struct block *previous;
    max_align_t room[];
};

static struct pool {
    struct block *last;
    size_t used;
    size_t size;
} pool;

static void *pool_take(size_t size)
{
    enum {
        BLOCK_SIZE = 1 << 16,
        ALIGNMENT = 8, /* nothing in jansson is wider than a double or a pointer */
    };

    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (size > pool.size - pool.used) {
        size_t room = size > BLOCK_SIZE ? size : BLOCK_SIZE;
        struct block *block = malloc(sizeof *block + room);

        need(block);
        block->previous = pool.last;
        pool = (struct pool){.last = block, .size = room};
    }
    pool.used += size;
    return (char *)pool.last->room + pool.used - size;
}

static void pool_ignore(void *memory)
{
    (void)memory;
}

/* Frees what was taken since the pool was so. */
static void pool_rewind(struct pool earlier)
{
    while (pool.last != earlier.last) {
        struct block *previous = pool.last->previous;

        free(pool.last);
        pool.last = previous;
    }
    pool = earlier;
}

/* The text on its way to jansson. */
struct feed {
    struct document *document;
    const char *text;
    const char *at;
    const char *end;
    const char *tried; /* an array up to here is left in the document */
    size_t fed;
};

static bool follows_regions_key(const struct feed *feed)
{
    static const char key[] = "\"regions\":";
    const char *after = feed->at - (feed->at > feed->text && feed->at[-1] == ' ');

    return (size_t)(after - feed->text) >= strlen(key) &&
           memcmp(after - strlen(key), key, strlen(key)) == 0;
}

/* Reads the region after the bracket or comma at `tried`, and moves that on to the next one. */
static bool read_item(struct feed *feed, struct region_list *list)
{
    const char *start = feed->tried + 1;
    struct pool earlier = pool;
    struct stw_buffer fault = {0};
    json_error_t error;
    struct field item = {.value = json_loadb(start, (size_t)(feed->end - start), FLAGS, &error),
                         .fault = &fault};

    region_list_add(list, &item);
    pool_rewind(earlier);
    feed->tried = start + error.position;
    while (feed->tried < feed->end && is_blank(*feed->tried))
        feed->tried++;

    bool sound = field_ok(&item) && feed->tried < feed->end;

    stw_buffer_clear(&fault);
    return sound;
}

/* An array that is at fault stays in the document, where the fault can be given its place. */
static bool read_list(struct feed *feed)
{
    struct document *document = feed->document;
    struct region_list list = {0};
    bool sound;

    feed->tried = feed->at;
    do
        sound = read_item(feed, &list);
    while (sound && *feed->tried == ',');
    if (!sound || *feed->tried != ']') {
        region_list_clear(&list);
        return false;
    }
    need(STW_APPEND(document->lists, document->list_count));
    document->lists[document->list_count - 1] = list;
    feed->at = feed->tried + 1;
    return true;
}

/* Stops before each array, so that none is read until jansson has come to it. */
static size_t give_text(void *buffer, size_t room, void *context)
{
    struct feed *feed = context;
    size_t size = (size_t)(feed->end - feed->at) < room ? (size_t)(feed->end - feed->at) : room;

    if (!size)
        return 0;
    if (*feed->at == '[' && feed->at > feed->tried && follows_regions_key(feed) &&
        read_list(feed)) {
        size = (size_t)snprintf(buffer, room, "%lld ",
                                first_list + (long long)feed->document->list_count - 1);
    } else {
        const char *bracket = memchr(feed->at + 1, '[', size - 1);

        size = bracket ? (size_t)(bracket - feed->at) : size;
        memcpy(buffer, feed->at, size);
        feed->at += size;
    }
    feed->fed += size;
    return size;
}

void document_parse(struct document *document, const char *text, const char *end)
{
    struct feed feed = {.document = document, .text = text, .at = text, .end = end, .tried = text};

    json_set_alloc_funcs(pool_take, pool_ignore);
    document->value = json_load_callback(give_text, &feed, FLAGS, &document->error);
    json_set_alloc_funcs(malloc, free);
    document->stop = feed.at - (feed.fed - (size_t)document->error.position);
}

bool document_take_list(const struct field *field, struct region_list *list)
{
    uint64_t index = (uint64_t)json_integer_value(field->value) - (uint64_t)first_list;

    if (index >= field->document->list_count)
        return false;
    *list = field->document->lists[index];
    field->document->lists[index] = (struct region_list){0};
    return true;
}

void document_clear(struct document *document)
{
    for (size_t i = 0; i < document->list_count; i++)
        region_list_clear(&document->lists[i]);
    free(document->lists);
    pool_rewind((struct pool){0});
    *document = (struct document){0};
}
