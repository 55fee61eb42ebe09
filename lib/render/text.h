/* A document as text for a terminal. */
#ifndef STW_TEXT_H
#define STW_TEXT_H

#include "render/views.h"

extern const struct stw_layout stw_text_layout;

/* The command, its figures, and then what stw_text_write_regions() gives. */
void stw_text_write_run(struct stw_buffer *out, const struct stw_result *result,
                        const struct stw_run *run, const struct stw_style *style);

/* The tables of rows and the measurements, each after a blank line, and the notes. */
void stw_text_write_regions(struct stw_buffer *out, const struct stw_run *run,
                            const struct stw_style *style);

#endif
