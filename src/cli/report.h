/* The files of `report -o` and of --report. */
#ifndef KR_CLI_REPORT_H
#define KR_CLI_REPORT_H

#include "cli/command.h"

/* Writes what --report asked for, and names each file on standard error. */
kr_status kr_reports_write(kr_invocation *call, const kr_results *results, kr_error *error);

#endif
