#include "cli/manual/manual.h"

#include "base/names.h"
#include "cli/console.h"

extern const char kr_embedded_page_man[];
extern const char kr_embedded_offer_sh[];
extern const char kr_embedded_completion_bash[];
extern const char kr_embedded_completion_zsh[];

static void fill(kr_manual *manual, const char *form);

static void write_name(kr_manual *manual)
{
    kr_text_append(&manual->text, manual->program->name);
}

static void write_identifier(kr_manual *manual)
{
    for (const char *letter = manual->program->name; *letter; letter++) {
        kr_text_repeat(&manual->text, (char)(*letter == '-' ? '_' : *letter), 1);
    }
}

static void write_shared_functions(kr_manual *manual)
{
    fill(manual, kr_embedded_offer_sh);
}

static const struct {
    const char *mark;
    void (*write)(kr_manual *manual);
} blanks[] = {
    {"@NAME@", write_name},
    {"IDENTIFIER", write_identifier},
    {"# @SHARED@\n", write_shared_functions},
    {"    # @OFFERS@\n", kr_manual_write_offers},
    {"@HEADING@\n", kr_manual_write_heading},
    {"@COMMANDS@\n", kr_manual_write_commands},
    {"@OPTIONS@\n", kr_manual_write_options},
    {"@WORKLOADS@\n", kr_manual_write_workloads},
    {"@EXAMPLES@\n", kr_manual_write_examples},
};

static void fill(kr_manual *manual, const char *form)
{
    while (*form) {
        size_t i = 0;
        while (i < KR_COUNT(blanks) && !kr_starts_with(form, blanks[i].mark)) {
            i++;
        }
        if (i < KR_COUNT(blanks)) {
            blanks[i].write(manual);
            form += strlen(blanks[i].mark);
        } else {
            kr_text_append_bytes(&manual->text, form++, 1);
        }
    }
}

bool kr_is_manual_asked(int argument_count, char **arguments)
{
    return argument_count > 1 && strcmp(arguments[1], "--generate") == 0;
}

static kr_status print(kr_manual *manual, const char *kind, kr_error *error)
{
    static const char *const kinds[] = {"man", "bash", "zsh", NULL};
    const char *const templates[] = {kr_embedded_page_man, kr_embedded_completion_bash,
                                     kr_embedded_completion_zsh};
    size_t index;
    if (!kind || kr_name_find("kind", kind, kinds, &index, error) != KR_OK) {
        return KR_FAIL(error, KR_BAD_INPUT, "--generate takes one of man, bash and zsh");
    }
    fill(manual, templates[index]);
    return kr_print(&manual->text, error);
}

kr_exit kr_print_manual(const kr_program *program, int argument_count, char **arguments,
                        const kr_workload *const *workloads)
{
    kr_manual manual = {.program = program, .workloads = workloads};
    kr_error error;
    kr_status status = print(&manual, argument_count == 3 ? arguments[2] : NULL, &error);
    kr_arena_free(&manual.arena);
    if (status != KR_OK) {
        kr_complain(error.message);
        return kr_exit_code_of_failure(status);
    }
    return KR_EXIT_OK;
}
