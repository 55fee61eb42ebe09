/* The data of the page's charts and long tables. Each is a script element of JSON, which the view
 * of that name in page/ replaces; the types there describe the data. */
#ifndef STW_HTML_VIEWS_H
#define STW_HTML_VIEWS_H

#include "format/sheet.h"

void view_regions(struct sheet *sheet, const struct stw_result *result,
                  const struct merged *merged);
void view_changes(struct sheet *sheet, const struct changes *changes);
void view_runs(struct sheet *sheet);
/* Memory over time, or each rank's wall time. */
void view_result(struct sheet *sheet, const struct stw_result *result, const struct merged *merged);

#endif
