/* The parts of the man page that come from rows. */
#include <ctype.h>

#include "cli/list.h"
#include "cli/manual/manual.h"
#include "cli/options.h"
#include "workloads/domain.h"

/* Roff would take some signs for requests, and set others as a shell does not read them. */
static const char *roff(kr_manual *manual, const char *plain)
{
    static const char signs[] = "\\-'\"^~`";
    static const char *const spellings[] = {"\\e",   "\\-",   "\\(aq", "\\(dq",
                                            "\\(ha", "\\(ti", "\\(ga"};
    kr_text text = {0};
    for (const char *next = plain; *next; next++) {
        const char *sign = strchr(signs, *next);
        if (*next == '.' && (next == plain || next[-1] == '\n')) {
            kr_text_append(&text, "\\&");
        }
        if (sign) {
            kr_text_append(&text, spellings[sign - signs]);
        } else {
            kr_text_append_bytes(&text, next, 1);
        }
    }
    return kr_text_finish(&text, &manual->arena);
}

static void write_entry(kr_manual *manual, const char *name, const char *operands, const char *help)
{
    kr_text_format(&manual->text, ".TP\n\\fB%s\\fR%s%s\n%s\n", roff(manual, name),
                   *operands ? " " : "", roff(manual, operands), roff(manual, help));
}

void kr_manual_write_heading(kr_manual *manual)
{
    const kr_program *program = manual->program;
    char *title = kr_arena_format(&manual->arena, "%s", program->name);
    for (char *letter = title; *letter; letter++) {
        *letter = (char)toupper((unsigned char)*letter);
    }
    kr_text_format(&manual->text, ".TH %s 1 \"\" \"kernelrace " KR_VERSION "\"\n", title);
    kr_text_format(&manual->text, ".SH NAME\n%s \\- %s\n", program->name, program->summary);
    kr_text_format(&manual->text, ".SH SYNOPSIS\n\\fB%s\\fR [COMMAND] [WORD]... [OPTION]...\n",
                   roff(manual, program->name));
    kr_text_format(&manual->text, ".SH DESCRIPTION\n%s\n", roff(manual, program->purpose));
}

void kr_manual_write_commands(kr_manual *manual)
{
    const kr_program *program = manual->program;
    for (size_t i = 0; i < program->command_count; i++) {
        const kr_command_row *row = &program->commands[i];
        if (row->run) {
            const char *name = kr_arena_format(&manual->arena, "%s%s%s", program->name,
                                               *row->name ? " " : "", row->name);
            write_entry(manual, name, row->words, row->summary);
        }
    }
}

void kr_manual_write_options(kr_manual *manual)
{
    const kr_program *program = manual->program;
    for (const kr_option_row *row = kr_options; row < kr_options + kr_option_count; row++) {
        kr_text takers = {0};
        for (size_t i = 0; i < program->command_count; i++) {
            const kr_command_row *command = &program->commands[i];
            if (row->commands & command->id) {
                kr_text_format(&takers, "%s%s", takers.length > 0 ? ", " : "",
                               *command->name ? command->name : "the quick suite");
            }
        }
        if (takers.length > 0) {
            write_entry(manual, row->name, row->value, row->help);
            kr_text_format(&manual->text, ".br\n\\fIfor %s\\fR\n", kr_text_string(&takers));
        }
        kr_text_free(&takers);
    }
}

void kr_manual_write_workloads(kr_manual *manual)
{
    for (const kr_workload *const *next = manual->workloads; *next; next++) {
        const kr_workload *workload = *next;
        const char *domain = kr_domain_name(workload->domain);
        kr_text_format(&manual->text, ".SS %s%s%s\n%s\n", workload->name, domain ? ", in " : "",
                       domain ? domain : "", roff(manual, workload->summary));
        for (const kr_param *param = workload->params; param->name; param++) {
            write_entry(manual, kr_param_form(param, &manual->arena), "",
                        kr_param_help(param, &manual->arena));
        }
    }
}

void kr_manual_write_examples(kr_manual *manual)
{
    kr_text_append(&manual->text, roff(manual, manual->program->examples));
}
