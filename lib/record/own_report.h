/* The report that a process writes of itself, with no stepwatch(1) around it. */
#ifndef STW_OWN_REPORT_H
#define STW_OWN_REPORT_H

#include <stdbool.h>

/* Notes the start of the process. Returns whether STEPWATCH_OUTPUT asks for a report. */
bool stw_own_report_start(void);
void stw_own_report_forked(void);
/* Writes the report, if one was asked for. */
void stw_own_report_finish(void);

#endif
