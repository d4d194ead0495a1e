/* The reports that `run` and `merge` are asked for, and where the history lies. */
#ifndef RT_CLI_REPORTS_H
#define RT_CLI_REPORTS_H

#include "cli/args.h"
#include "report/history.h"

extern const char *const rt_report_formats[];

/* clang-format off */
#define RT_REPORT_FLAGS \
    {"format", 0, "FORMAT,...", "junit, junit-strict, html, json, markdown or github", \
     .choices = rt_report_formats}, \
    {"output", 0, "FILE", "Where the report goes (report.xml, ...); one for each format"}, \
    {"test-suite-name", 0, "NAME", "The suite's name in reports (Test Suite)"}
/* clang-format on */

struct rt_reports {
    RT_LIST(struct rt_wanted_report) wanted;
    const char *suite_name;
    bool json; /* the results go to stdout, so nothing else may */
};

/* Also makes the reports' folders, so that a bad path is known before the run. */
bool rt_read_report_flags(const struct rt_args *args, struct rt_reports *reports,
                          struct rt_error *err);
/* Names the results and writes every report that can be written. Prints what fails, and returns
 * the exit status of that. */
int rt_write_reports(const struct rt_reports *reports, json_t *results);

/* `file` is NULL, with `err` set, if the state folder cannot be made. */
struct rt_history_place rt_own_history(struct rt_arena *arena, struct rt_error *err);

#endif
