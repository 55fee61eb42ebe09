/* Finding and making the nodes of a thread's tree. */
#include "config.h"

#include <stddef.h>
#include <string.h>

#include "record/recorder.h"

enum {
    FIRST_TABLE_SIZE = 32
};

static bool resize_table(struct stw_thread *thread, uint32_t size)
{
    void *buckets = stw_private_add(&thread->private, size * sizeof(void *));
    void *recent = buckets ? stw_private_add(&thread->private, size * sizeof(void *)) : NULL;

    if (!recent)
        return false;
    stw_hash_move(&thread->table, buckets, size);
    thread->recent = recent;
    return true;
}

bool stw_nodes_init(struct stw_thread *thread)
{
    thread->root = stw_private_add(&thread->private, sizeof *thread->root);
    if (!thread->root || !resize_table(thread, FIRST_TABLE_SIZE))
        return false;
    thread->root->special = STW_NODE_ROOT;
    thread->entry =
        stw_ledger_add(&thread->shared, sizeof *thread->entry, 0, &thread->root->offset);
    if (!thread->entry)
        return false;
    thread->entry->read_ticks = stw_ordered_read_ticks();
    stw_ledger_publish(&thread->entry->head, STW_TAG_TREE);
    return true;
}

static struct stw_node *drop(struct stw_thread *thread, enum stw_drop reason)
{
    thread->entry->dropped[reason]++;
    thread->drop_reason = reason;
    return NULL;
}

STW_NOINLINE static struct stw_node *add_child(struct stw_thread *thread, struct stw_node *parent,
                                               enum stw_kind kind, const char *name, uint32_t hash)
{
    size_t length = strlen(name);

    if (length > STW_MAX_NAME)
        return drop(thread, STW_DROP_NAME);
    if (parent->depth >= STW_MAX_DEPTH)
        return drop(thread, STW_DROP_DEPTH);
    if (thread->table.count >= STW_MAX_THREAD_REGIONS)
        return drop(thread, STW_DROP_REGIONS);

    uint32_t offset;
    struct stw_region_entry *entry =
        stw_ledger_add(&thread->shared, offsetof(struct stw_region_entry, name) + length + 1,
                       parent->offset, &offset);
    struct stw_node *node =
        entry ? stw_private_add(&thread->private, offsetof(struct stw_node, name) + length + 1)
              : NULL;

    if (!node)
        return drop(thread, STW_DROP_ROOM);
    entry->head.detail = kind;
    entry->min = UINT64_MAX;
    entry->first_ns = stw_system_clock_ns();
    memcpy((char *)entry + offsetof(struct stw_region_entry, name), name, length + 1);
    stw_ledger_publish(&entry->head, STW_TAG_REGION);

    node->entry = entry;
    node->offset = offset;
    node->parent = parent;
    node->depth = parent->depth + 1;
    node->low = UINT32_MAX;
    node->kind = (uint8_t)kind;
    node->length = (uint16_t)length;
    memcpy(node->name, name, length + 1);
    if (kind == STW_KIND_SAMPLED && !stw_sampled_prepare(thread, node))
        return drop(thread, STW_DROP_ROOM);
    if (thread->table.count >= thread->table.size / 4)
        resize_table(thread, 2 * thread->table.size);
    stw_hash_insert(&thread->table, &node->link, hash);
    return node;
}

struct stw_node *stw_node_child(struct stw_thread *thread, struct stw_node *parent,
                                enum stw_kind kind, const char *name)
{
    if (!name)
        return drop(thread, STW_DROP_NAME);

    size_t length = strlen(name);
    uint32_t hash = stw_hash(parent->offset + kind, name, length);
    struct stw_node *node = NULL;

    STW_EACH_MATCH(struct stw_node, match, link, &thread->table, hash)
        if (match->parent == parent && stw_node_is(match, kind, name, length))
            node = match;
    if (!node)
        node = add_child(thread, parent, kind, name, hash);

    /* A thread's first call of a region always comes this way, as its tree began without guesses.
     */
    if (node && !node->used) {
        node->used = true;
        node->next_used = thread->used;
        thread->used = node;
        node->entry->threads++;
        if (!thread->root->used && kind != STW_KIND_STRAY && kind != STW_KIND_UNTIMED &&
            kind != STW_KIND_COMMAND) {
            thread->root->used = true;
            thread->entry->threads++;
        }
    }
    return node;
}

void stw_nodes_hand_over(struct stw_thread *thread)
{
    for (struct stw_node *node = thread->used; node; node = node->next_used) {
        node->used = false;
        node->first = node->next = (struct stw_guess){0};
    }
    thread->used = NULL;
    thread->root->used = false;
    thread->root->first = (struct stw_guess){0};
}
