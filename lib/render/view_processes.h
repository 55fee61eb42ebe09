/* What a document says of the list that --processes makes. */
#ifndef STW_VIEW_PROCESSES_H
#define STW_VIEW_PROCESSES_H

#include "model/model.h"
#include "render/document.h"

/* The longest commands, those that ran alone, and those that were repeated, in one run or in
 * several ranks. `where` ends the first sentence, as " in the median run" does, and may be empty.
 */
void stw_view_processes(struct stw_document *document, const struct stw_run *runs, size_t count,
                        const char *where);

/* All that is known of one process, for programs. */
void stw_add_process_cells(struct stw_document *document, const struct stw_process *process);

/* "exit status 2" or the like; nothing after a success. */
void stw_put_process_status(struct stw_buffer *out, const struct stw_process *process);

#endif
