/* What a command is given, and what commands share. */
#ifndef KR_CLI_COMMAND_H
#define KR_CLI_COMMAND_H

#include "job/script.h"
#include "split/split.h"
#include "tune/tuner.h"

typedef enum {
    KR_EXIT_OK = 0,
    KR_EXIT_FAILED = 1,
    KR_EXIT_BAD_INPUT = 2,
    KR_EXIT_NOTHING_RAN = 3,
} kr_exit;

typedef enum {
    KR_COMMAND_SUITE = 1 << 0,
    KR_COMMAND_RUN = 1 << 1,
    KR_COMMAND_VERIFY = 1 << 2,
    KR_COMMAND_DEVICES = 1 << 3,
    KR_COMMAND_LIST = 1 << 4,
    KR_COMMAND_TRANSLATE = 1 << 5,
    KR_COMMAND_TUNE = 1 << 6,
    KR_COMMAND_EXPLAIN = 1 << 7,
    KR_COMMAND_ADVISE = 1 << 8,
    KR_COMMAND_REPORT = 1 << 9,
    KR_COMMAND_COMPARE = 1 << 10,
    KR_COMMAND_SPLIT = 1 << 11,
    KR_COMMAND_SURVEY = 1 << 12,
    KR_COMMAND_SCALE = 1 << 13,
} kr_command_id;

typedef struct {
    const char **items;
    size_t count;
} kr_words;

/* The command line, parsed. */
typedef struct {
    const kr_workload *const *workloads;
    kr_words command; /* all of it, for the results file */
    kr_words words;   /* those after the command that are not options */
    bool help;
    kr_lane_choice lanes;
    kr_race_options race;
    bool has_all_modes;
    kr_tune_options tune;
    kr_split_options split;
    double usual_budget_seconds; /* of this command; 0 only checks */
    double usual_tune_seconds;   /* of this command; 0 is that of `tune` */
    const char *t4_path;
    const char *keep_folder;
    const char *ranks; /* not yet read */
    kr_save *saves;
    uint64_t seed;
    const char *json_path;
    kr_words report_paths;
    kr_assignments needs;       /* --for, --vendors, --need and --price, not yet read */
    const char *threshold;      /* not yet read */
    kr_assignments job_options; /* those that are about the user's own kernels, not yet read */
    kr_command_id id;
    uint64_t given_options; /* a bit for each row of options.c */
    bool language_chosen;
    kr_language language;
    kr_arena arena;
} kr_invocation;

/* command_line.c */
kr_status kr_options_parse(kr_command_id command, const char *const *words, size_t count,
                           kr_invocation *call, kr_error *error);

/* Applies those of a job file's options that the command line has not given. */
kr_status kr_options_take_from_file(const kr_assignments *list, kr_invocation *call,
                                    kr_error *error);

/* Whether it is --tune or --where, which a workload takes too. */
bool kr_is_a_wish(const kr_assignment *item);

/* Whether it stands on the command line, and not only in a job file. */
bool kr_option_is_given(const kr_invocation *call, const char *name);
kr_status kr_refuse_job_options(const kr_invocation *call, kr_error *error);
void kr_options_describe(kr_command_id command, kr_text *text);

/* options.c */
void kr_words_add(kr_words *words, const char *word, kr_arena *arena);

/* A file each. A command sets the exit code, unless it fails. */
kr_status kr_command_suite(kr_invocation *call, kr_exit *code, kr_error *error);
kr_status kr_command_run(kr_invocation *call, kr_exit *code, kr_error *error);
kr_status kr_command_explain(kr_invocation *call, kr_exit *code, kr_error *error);
kr_status kr_command_split(kr_invocation *call, kr_exit *code, kr_error *error);
kr_status kr_command_advise(kr_invocation *call, kr_exit *code, kr_error *error);
kr_status kr_command_report(kr_invocation *call, kr_exit *code, kr_error *error);
kr_status kr_command_compare(kr_invocation *call, kr_exit *code, kr_error *error);
kr_status kr_command_verify(kr_invocation *call, kr_exit *code, kr_error *error);
kr_status kr_command_devices(kr_invocation *call, kr_exit *code, kr_error *error);
kr_status kr_command_list(kr_invocation *call, kr_exit *code, kr_error *error);
kr_status kr_command_translate(kr_invocation *call, kr_exit *code, kr_error *error);

/* tune.c. Settles the mode and the search's options, and gives --budget its default. */
kr_status kr_settle_tuning(kr_invocation *call, kr_error *error);

/* tune.c. Writes the files of --t4. `number` is that of the problem from 1, or 0 for the only one.
 */
kr_status kr_export_searches(const kr_invocation *call, kr_race_result *race, size_t number,
                             kr_error *error);

/* run.c and suite.c. The usual budgets and the pace of those two commands. */
void kr_pace_as_run(kr_invocation *call);
void kr_pace_as_suite(kr_invocation *call);

/* entrant.c. Whether a first word is a file, and not a workload. */
bool kr_names_a_file(kr_invocation *call, const char *word);

/* The workloads that the words name, or all of them; the list ends in NULL. */
kr_status kr_named_workloads(kr_invocation *call, const kr_workload *const **workloads,
                             kr_error *error);

#endif
