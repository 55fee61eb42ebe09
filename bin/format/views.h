/* Saved reports as text for people. */
#ifndef STW_VIEWS_H
#define STW_VIEWS_H

#include "model/model.h"
#include "render/table.h"

/* The ranks of one job together. */
void write_ranks(struct stw_buffer *out, const struct stw_report *report,
                 const struct stw_result *result, const struct stw_style *style);

/* A comparison of two saved reports. */
void write_changes(struct stw_buffer *out, const struct stw_report *report,
                   const struct stw_style *style);

#endif
