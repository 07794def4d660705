/* Job files: the words of a command line, one a line, and the steps of a pass. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/names.h"
#include "formats/encoding.h"
#include "job/script.h"

enum {
    MOST_LINE_BYTES = 1 << 16
};

static const char *const verbs[] = {[KR_DO_LAUNCH] = "launch",
                                    [KR_DO_COPY] = "copy",
                                    [KR_DO_SWAP] = "swap",
                                    [KR_DO_ZERO] = "zero",
                                    [KR_DO_REPEAT] = "repeat",
                                    "end",
                                    NULL};

typedef struct {
    kr_script *script;
    kr_arena *arena;
    kr_assignment line; /* has no name */
    const char **words; /* of that line, ending in NULL */
    size_t word_count;
    size_t open_loops[KR_MAX_LOOP_DEPTH];
    size_t depth;
    kr_error *error;
} reader;

static bool is(const char *word, const char *text)
{
    return word && strcmp(word, text) == 0;
}

/* Quotes are not needed, but are taken off as a shell would, so that a command can be pasted. */
static const char *unquoted(const char *word, kr_arena *arena)
{
    char *plain = kr_arena_allocate(arena, strlen(word) + 1, 1);
    char quote = '\0';
    for (char *to = plain; *word; word++) {
        if (*word == quote) {
            quote = '\0';
        } else if (!quote && strchr("'\"", *word) && strchr(word + 1, *word)) {
            quote = *word;
        } else {
            *to++ = *word;
        }
    }
    return plain;
}

/* A comment starts with a word that starts with #. A shell's backslash at the end does no harm. */
static void split_line(reader *r, const char *line)
{
    size_t count;
    r->words = kr_split_outside_brackets(line, " \t", r->arena, &count);
    r->word_count = 0;
    for (size_t i = 0; i < count && r->words[i][0] != '#'; i++) {
        r->words[r->word_count] = r->words[i];
        r->word_count += r->words[i][0] != '\0' && !is(r->words[i], "\\");
    }
    r->words[r->word_count] = NULL;
}

static const char *join(const reader *r, size_t first, size_t end)
{
    kr_text text = {0};
    for (size_t i = first; i < end; i++) {
        kr_text_format(&text, "%s%s", i > first ? " " : "", r->words[i]);
    }
    return unquoted(kr_text_finish(&text, r->arena), r->arena);
}

static bool is_option(const char *word)
{
    return kr_starts_with(word, "--") || kr_starts_with(word, "-D") || kr_starts_with(word, "-I");
}

static bool starts_assignment(const reader *r, size_t index)
{
    const char *word = r->words[index];
    size_t name_length = strcspn(word, "=<>!(");
    return (name_length > 0 && word[name_length] == '=' && word[name_length + 1] != '=') ||
           (r->words[index + 1] && r->words[index + 1][0] == '=' && r->words[index + 1][1] != '=' &&
            word[0] != '=');
}

/* A value may hold spaces, so it runs to the next option or assignment. */
static size_t end_of_item(const reader *r, size_t first)
{
    size_t end = first + 1;
    bool needs_value =
        is_option(r->words[first]) && !kr_split_option(r->words[first], r->arena).value;
    end += needs_value && r->words[end] && !is_option(r->words[end]);
    while (
        r->words[end] && !is_option(r->words[end]) &&
        (!starts_assignment(r, end) || r->words[end - 1][strlen(r->words[end - 1]) - 1] == ',')) {
        end++;
    }
    return end;
}

static kr_status add_option(const reader *r, const kr_assignment *option, kr_assignments *options)
{
    static const char *const repeatable[] = {"-D",     "-I",     "--expect", "--image",
                                             "--save", "--tune", "--where",  NULL};
    size_t index;
    if (!option->value[0]) {
        return KR_FAIL(r->error, KR_BAD_INPUT, "%.80s needs a value", option->name);
    }
    if (options->count == KR_MAX_ASSIGNMENTS) {
        return KR_FAIL(r->error, KR_BAD_INPUT, "a job file has at most %d options",
                       KR_MAX_ASSIGNMENTS);
    }
    if (kr_assignment_find(options, option->name) &&
        kr_name_find("option", option->name, repeatable, &index, r->error) != KR_OK) {
        return KR_FAIL(
            r->error, KR_BAD_INPUT,
            "%.80s is given twice. A line holds for the whole job, wherever it stands; a "
            "launch takes its own grid, as in 'launch KERNEL --global 64'",
            option->name);
    }
    kr_assignments_add(options, *option, r->arena);
    return KR_OK;
}

static kr_status read_items(reader *r, size_t first, kr_assignments *given, kr_assignments *options)
{
    for (size_t end; first < r->word_count; first = end) {
        end = end_of_item(r, first);
        kr_assignment item = r->line;
        item.value = join(r, first, end);
        if (!is_option(item.value)) {
            KR_TRY(kr_assign_word(&item, given, r->arena, r->error));
            continue;
        }
        size_t length = item.value[1] == '-' ? strcspn(item.value, "= ") : 2;
        item.name = kr_arena_copy(r->arena, item.value, length);
        item.value += length + (item.value[length] != '\0' && strchr("= ", item.value[length]));
        if (add_option(r, &item, options) != KR_OK) {
            return kr_blame(&r->line, r->error);
        }
    }
    return KR_OK;
}

static kr_status misshapen(const reader *r, const char *shape)
{
    kr_error_set(r->error, "expected '%s'", shape);
    return kr_blame(&r->line, r->error);
}

/* The first word from `first` on that is an option or an assignment. */
static size_t first_item(const reader *r, size_t first)
{
    while (r->words[first] && !is_option(r->words[first]) && !starts_assignment(r, first)) {
        first++;
    }
    return first;
}

static kr_status read_launch(reader *r, kr_instruction *launch)
{
    size_t end = first_item(r, 1);
    if (end == 1 || (end > 2 && !strchr(r->words[1], '<'))) {
        return misshapen(r, "launch KERNEL [PARAMETER=VALUE]... [--global X] [--local X]");
    }
    launch->kernel = join(r, 1, end);
    if (strcspn(launch->kernel, "./") < strcspn(launch->kernel, "<")) {
        kr_split_file_word(launch->kernel, r->line.file, r->arena, &launch->file, &launch->kernel);
    }
    return read_items(r, end, &launch->own, &launch->own);
}

static kr_status read_loop(reader *r, kr_instruction *loop)
{
    size_t first = 1;
    size_t end = r->word_count;
    if (end > 2 && is(r->words[end - 2], "as")) {
        loop->counter = r->words[end - 1];
        end -= 2;
    }
    if (is(r->words[1], "while") || (end > 2 && is(r->words[1], "until"))) {
        if (end < 6 || !is(r->words[1], "while") || !is(r->words[3], "at") ||
            !is(r->words[4], "most")) {
            kr_error_set(
                r->error,
                "expected 'repeat while FLAG at most TURNS [as COUNTER]'. FLAG is a buffer of "
                "one number, and no condition: let a kernel make the test, and write 0 there to "
                "stop");
            return kr_blame(&r->line, r->error);
        }
        loop->verb = KR_DO_WHILE;
        loop->buffers[0] = r->words[2];
        first = 5;
    }
    if (first >= end) {
        return misshapen(r, "repeat TURNS [as COUNTER]");
    }
    if (r->depth == KR_MAX_LOOP_DEPTH) {
        kr_error_set(r->error, "loops are nested more than %d deep", KR_MAX_LOOP_DEPTH);
        return kr_blame(&r->line, r->error);
    }
    loop->turns = join(r, first, end);
    r->open_loops[r->depth++] = (size_t)(loop - r->script->instructions);
    return KR_OK;
}

static kr_status read_end(reader *r)
{
    if (r->word_count > 1) {
        return misshapen(r, "end");
    }
    size_t count = r->script->instruction_count;
    if (r->depth == 0 || r->open_loops[r->depth - 1] + 1 == count) {
        kr_error_set(r->error, r->depth == 0 ? "this 'end' has no 'repeat'" : "the loop is empty");
        return kr_blame(&r->line, r->error);
    }
    r->script->instructions[r->open_loops[--r->depth]].end = count;
    return KR_OK;
}

static kr_status read_step(reader *r, kr_verb verb)
{
    kr_script *script = r->script;
    if (script->instruction_count == KR_MAX_STEPS) {
        kr_error_set(r->error, "a job has at most %d steps", KR_MAX_STEPS);
        return kr_blame(&r->line, r->error);
    }
    kr_instruction *step = &script->instructions[script->instruction_count++];
    *step = (kr_instruction){.verb = verb, .line = r->line};
    if (verb == KR_DO_LAUNCH || verb == KR_DO_REPEAT) {
        return verb == KR_DO_LAUNCH ? read_launch(r, step) : read_loop(r, step);
    }
    if (r->word_count != (verb == KR_DO_ZERO ? 2 : 3)) {
        return misshapen(r, verb == KR_DO_ZERO   ? "zero BUFFER"
                            : verb == KR_DO_COPY ? "copy FROM TO"
                                                 : "swap BUFFER BUFFER");
    }
    memcpy(step->buffers, r->words + 1, sizeof step->buffers);
    return KR_OK;
}

static kr_status read_file_word(reader *r, size_t end)
{
    kr_assignment file = r->line;
    const char *word = join(r, 0, end);
    kr_split_file_word(word, file.file, r->arena, &file.name, &file.value);
    if (access(file.name, F_OK) != 0) {
        if (strpbrk(r->words[0], "./")) {
            kr_error_set(r->error, "there is no file %s", file.name);
        } else if (end == 1) {
            kr_error_set(
                r->error,
                "'%s' is neither a file, NAME=VALUE nor a step; a kernel is run by 'launch KERNEL'",
                kr_label_excerpt(r->words[0]).text);
        } else {
            kr_error_set(r->error,
                         "'%s' is neither a file, NAME=VALUE nor a step; did you mean '%s'?",
                         kr_label_excerpt(r->words[0]).text, kr_name_nearest(r->words[0], verbs));
        }
        return kr_blame(&r->line, r->error);
    }
    if (r->script->files.count == KR_MAX_KERNELS) {
        kr_error_set(r->error, "a job has at most %d files", KR_MAX_KERNELS);
        return kr_blame(&r->line, r->error);
    }
    kr_assignments_add(&r->script->files, file, r->arena);
    return KR_OK;
}

static kr_status read_line(reader *r, const char *line)
{
    if (strlen(line) > MOST_LINE_BYTES) {
        kr_error_set(r->error, "the line is longer than %d bytes", MOST_LINE_BYTES);
        return kr_blame(&r->line, r->error);
    }
    split_line(r, line);
    if (r->word_count == 0) {
        return KR_OK;
    }
    r->line.value = join(r, 0, r->word_count);
    size_t first = r->words[0][strlen(r->words[0]) - 1] == ',' ? 0 : first_item(r, 0);
    for (size_t verb = 0; first > 0 && verbs[verb]; verb++) {
        if (is(r->words[0], verbs[verb])) {
            return verbs[verb + 1] ? read_step(r, (kr_verb)verb) : read_end(r);
        }
    }
    if (r->depth > 0) {
        kr_error_set(r->error, "only launch, copy, swap, zero and repeat can stand in a loop");
        return kr_blame(&r->line, r->error);
    }
    KR_TRY(first > 0 ? read_file_word(r, first) : KR_OK);
    return read_items(r, first, &r->script->given, &r->script->options);
}

/* Text that was copied from a page has these in the place of spaces. */
static void mend_spaces(char *text)
{
    for (char *at = strstr(text, "\xC2\xA0"); at; at = strstr(at, "\xC2\xA0")) {
        memset(at, ' ', 2);
    }
}

static kr_status read_lines(reader *r, kr_file *file)
{
    KR_TRY(kr_decode_text(r->line.file, file, r->error));
    mend_spaces(file->data);
    for (char *rest = file->data; rest;) {
        r->line.line++;
        KR_TRY(read_line(r, strsep(&rest, "\n")));
    }
    if (r->depth > 0) {
        kr_error_set(r->error, "this 'repeat' has no 'end'");
        return kr_blame(&r->script->instructions[r->open_loops[r->depth - 1]].line, r->error);
    }
    if (r->script->files.count == 0 && r->script->instruction_count == 0) {
        return KR_FAIL(r->error, KR_BAD_INPUT, "%s: it names no .cu or .cl file", r->line.file);
    }
    return KR_OK;
}

kr_status kr_read_job_file(const char *path, kr_script *script, kr_error *error)
{
    reader r = {.script = script, .arena = &script->arena, .line.file = path, .error = error};
    kr_file file;
    KR_TRY(kr_file_read(path, KR_MAX_JOB_BYTES, &file, error));
    kr_status status = read_lines(&r, &file);
    free(file.data);
    return status;
}
