/* Reading a file of ledgers, as ledger/file.h lays it out. Nothing in it is trusted, and it is
 * copied rather than mapped, so that a program that cuts it short cannot crash stepwatch. */
#ifndef STW_OBSERVE_LEDGER_FILE_H
#define STW_OBSERVE_LEDGER_FILE_H

#include "ledger/file.h"
#include "ledger/layout.h"

struct ledger_file {
    int fd;
    struct stw_file_header header;
    int64_t granule; /* where the search for the next ledger goes on */
    bool damaged;
};

/* One ledger in such a file. */
struct ledger {
    struct stw_ledger_header header;
    uint64_t pid_namespace;
    size_t size;
    size_t segment_count;
    struct {
        int64_t offset;
        int64_t size;
        size_t used;
    } segments[STW_MOST_SEGMENTS];
};

/* False if the file is not ready yet, or is damaged. */
bool ledger_file_begin(struct ledger_file *file, int fd);

bool ledger_file_next(struct ledger_file *file, struct ledger *ledger);

/* Takes in what the ledger has grown by since ledger_file_next() found it. */
void ledger_refresh(struct ledger_file *file, struct ledger *ledger);

/* A copy of the ledger, to free. */
char *ledger_load(const struct ledger_file *file, const struct ledger *ledger, size_t *size);

/* Where `size` bytes at this offset of the ledger are in the file, or -1 if they are not in it. */
int64_t ledger_file_offset(const struct ledger *ledger, uint64_t offset, size_t size);

/* Frees its space, where that can be done. */
void ledger_discard(const struct ledger_file *file, const struct ledger *ledger);

#endif
