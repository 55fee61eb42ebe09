/* The file that holds the ledgers of one program: its own, and those of the children it forks.
 *
 * The first granule has the header. Each process takes segments of whole granules from the rest,
 * by adding to a counter in the header. A ledger is the used bytes of a chain of segments, one
 * after another. stepwatch punches a hole where a ledger was once it has read it for the last time.
 */
#ifndef STW_LEDGER_FILE_H
#define STW_LEDGER_FILE_H

#include <stdint.h>

/* A file is named PID-TIME-PROGRAM and the first of these endings. A process that cannot make its
 * file leaves a directory with the second. */
#define STW_LEDGER_ENDING ".ledger"
#define STW_LOST_ENDING ".lost"

#define STW_FILE_MAGIC UINT32_C(0x32465453)
#define STW_FIRST_SEGMENT UINT32_C(0x31535453)
#define STW_LATER_SEGMENT UINT32_C(0x32535453)

enum {
    STW_MOST_SEGMENTS = 96
};

struct stw_file_header {
    uint32_t magic;         /* stored last */
    _Atomic uint32_t taken; /* granules, not counting this one */
    _Atomic uint32_t lost;  /* processes that got no segment */
    uint32_t padding;
    int64_t creator; /* its process id */
};

struct stw_segment_header {
    uint32_t magic; /* stored last */
    uint32_t granules;
    uint32_t used;          /* bytes after this header */
    uint32_t next;          /* the number of the granule at which the ledger goes on, or 0 */
    uint64_t pid_namespace; /* of the ledger's process; 0 if it is not known */
    uint8_t padding[40];
};

_Static_assert(sizeof(struct stw_file_header) == 24, "the layout is fixed");
_Static_assert(sizeof(struct stw_segment_header) == 64, "the layout is fixed");

#endif
