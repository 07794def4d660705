/* A job as the user wrote it, on the command line and in a job file: its words, sorted but not yet
 * understood. Whatever is wrong is KR_BAD_INPUT, and names the file and line where it has them. */
#ifndef KR_JOB_SCRIPT_H
#define KR_JOB_SCRIPT_H

#include "base/error.h"
#include "base/text.h"
#include "plan/plan.h"

enum {
    KR_MAX_JOB_BYTES = 1 << 20,
    KR_MAX_ASSIGNMENTS = 200
};

/* NAME=VALUE, or an option such as --global with its value. */
typedef struct {
    const char *name;
    const char *value;
    const char *file; /* the job file, or NULL on the command line */
    uint32_t line;
} kr_assignment;

typedef struct {
    kr_assignment *items;
    size_t count;
} kr_assignments;

typedef enum {
    KR_DO_LAUNCH,
    KR_DO_COPY,
    KR_DO_SWAP,
    KR_DO_ZERO,
    KR_DO_REPEAT,
    KR_DO_WHILE,
} kr_verb;

typedef struct {
    kr_verb verb;
    kr_assignment line; /* its value is the whole line */
    const char *file;   /* of the kernel, where it names one */
    const char *kernel; /* NULL for a file's only one */
    kr_assignments own; /* a launch's arguments and options, which hide the job's */
    const char *buffers[2];
    const char *turns;
    const char *counter; /* or NULL */
    size_t end;          /* the instruction after a loop */
} kr_instruction;

/* A zeroed one is empty. End it by freeing its arena. */
typedef struct {
    const char *name;       /* the first word: FILE[:KERNEL], or the job file */
    const char *job_file;   /* or NULL */
    kr_assignments files;   /* of kernels: each name is a path, and each value a kernel or NULL */
    kr_assignments given;   /* each name once */
    kr_assignments options; /* the job file's, then the command line's */
    kr_instruction instructions[KR_MAX_STEPS];
    size_t instruction_count;
    kr_arena arena;
} kr_script;

/* script.c. `words` are those of the command line that are not options, a file first. */
kr_status kr_script_read(const char *const *words, size_t count, const kr_assignments *options,
                         kr_script *script, kr_error *error);

/* Takes FILE[:KERNEL] apart. The kernel is NULL where there is none. */
void kr_split_file_word(const char *word, const char *beside, kr_arena *arena, const char **path,
                        const char **kernel);

/* Takes --name=VALUE, -DVALUE or -IVALUE apart. The value is NULL where the word has none. */
kr_assignment kr_split_option(const char *word, kr_arena *arena);

/* Adds each name of NAME[,NAME]...=VALUE. A name from the command line replaces one from a file. */
kr_status kr_assign_word(const kr_assignment *word, kr_assignments *list, kr_arena *arena,
                         kr_error *error);
void kr_assignments_add(kr_assignments *list, kr_assignment item, kr_arena *arena);

/* The last of that name, or NULL. */
const kr_assignment *kr_assignment_find(const kr_assignments *list, const char *name);

/* Puts the assignment, and where it stands, before the message. Gives KR_BAD_INPUT. */
kr_status kr_blame(const kr_assignment *assignment, kr_error *error);

/* A path in a job file starts from that file's folder. `beside` may be NULL. */
const char *kr_path_beside(const char *path, const char *beside, kr_arena *arena);

/* Cuts a text at each of `separators` that no bracket or quote holds, and trims the parts. The list
 * ends in NULL. */
const char **kr_split_outside_brackets(const char *text, const char *separators, kr_arena *arena,
                                       size_t *count);

/* job_file.c */
kr_status kr_read_job_file(const char *path, kr_script *script, kr_error *error);

#endif
