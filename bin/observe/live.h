/* A report that is redrawn at the foot of the terminal, while the command's output scrolls above.
 */
#ifndef STW_LIVE_H
#define STW_LIVE_H

#include "model/model.h"

/* All zeros is a panel that is not shown. */
struct panel {
    unsigned height;
    unsigned rows; /* of the terminal */
};

/* Whether standard error is a terminal that stepwatch may draw on now. */
bool panel_can_draw(void);

void panel_draw(struct panel *panel, const struct stw_result *title, const struct stw_run *run);

/* Gives the whole terminal back. */
void panel_erase(struct panel *panel);

#endif
