/* What a reader of a comparison of two saved reports should know before trusting it. */
#ifndef STW_CAVEATS_H
#define STW_CAVEATS_H

#include "base/buffer.h"
#include "model/model.h"

/* Calls `put` with each sentence. Users' text is in them as it is, and needs escaping. */
void comparison_caveats(const struct stw_report *report,
                        void (*put)(void *context, const char *sentence), void *context);

/* Why the result's figures are not those of a whole job that went well: "exit status 1", "report
 * missing in rank 3". Nothing if they are. */
void put_flaws(struct stw_buffer *out, const struct stw_result *result);

#endif
