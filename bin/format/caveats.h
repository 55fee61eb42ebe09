/* What a reader of a comparison of two saved reports should know before trusting it. */
#ifndef STW_CAVEATS_H
#define STW_CAVEATS_H

#include "format/views.h"

void view_caveats(struct report_view *view);

/* Why the result's figures are not those of a whole job that went well: "exit status 1", "report
 * missing in rank 3". Nothing if they are. */
void put_flaws(struct stw_buffer *out, const struct stw_result *result);

#endif
