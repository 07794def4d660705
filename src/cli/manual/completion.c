/* What the shells offer at each place on a command line. offer.sh names the places. */
#include "analysis/advise/facts.h"
#include "cli/list.h"
#include "cli/manual/manual.h"
#include "cli/options.h"
#include "workloads/domain.h"

enum {
    TAKE_RESULTS = KR_COMMAND_ADVISE | KR_COMMAND_REPORT | KR_COMMAND_COMPARE,
    TAKE_DOMAINS = KR_COMMAND_RUN | KR_COMMAND_TUNE | KR_COMMAND_EXPLAIN | KR_COMMAND_SURVEY |
                   KR_COMMAND_VERIFY | KR_COMMAND_LIST,
    TAKE_JOBS = TAKE_DOMAINS & ~KR_COMMAND_LIST,
    TAKE_PARAMS = TAKE_JOBS | KR_COMMAND_TRANSLATE | KR_COMMAND_SPLIT | KR_COMMAND_SCALE,
    NEVER_TUNE = KR_COMMAND_VERIFY | KR_COMMAND_SCALE,
};

static void start_place(kr_manual *manual, const char *kind, const char *owner, const char *name)
{
    kr_text_format(&manual->text, "    '%s %s%s%s')", kind, owner, *name ? " " : "", name);
}

static void end_place(kr_manual *manual)
{
    kr_text_append(&manual->text, " ;;\n");
}

static void set(kr_manual *manual, const char *variable, const char *value)
{
    kr_text_format(&manual->text, "\n        %s='%s'", variable, value);
}

static void offer(kr_manual *manual, const char *word, const char *help)
{
    kr_text_format(&manual->text, "\n        rows+=('%s%s", word, *help ? ":" : "");
    for (; *help; help++) {
        kr_text_format(&manual->text, *help == '\'' ? "'\\'%c" : "%c", *help);
    }
    kr_text_append(&manual->text, "')");
}

static void offer_each(kr_manual *manual, const char *const *words)
{
    for (; words && *words; words++) {
        offer(manual, *words, "");
    }
}

static void offer_domains(kr_manual *manual)
{
    for (kr_domain domain = KR_DOMAIN_LIMITS; kr_domain_name(domain); domain++) {
        offer(manual, kr_domain_name(domain), "a domain");
    }
}

static void offer_topics(kr_manual *manual, kr_topic first, kr_topic end)
{
    for (kr_topic topic = first; topic < end; topic++) {
        offer(manual, kr_topic_name(topic), "");
    }
}

/* NULL is no command, and gets them all. The usage of `scale` names those that it takes. */
static void offer_workloads(kr_manual *manual, const kr_command_row *command)
{
    kr_command_id id = command ? command->id : KR_COMMAND_LIST;
    for (const kr_workload *const *next = manual->workloads; *next; next++) {
        if ((id != KR_COMMAND_SPLIT || (*next)->division) &&
            (id != KR_COMMAND_SCALE || strstr(command->words, (*next)->name))) {
            offer(manual, (*next)->name, (*next)->summary);
        }
    }
}

static void offer_choices(kr_manual *manual, kr_command_id command, const char *option)
{
    if (strcmp(option, "--api") == 0) {
        for (size_t i = 0; i < kr_api_count; i++) {
            offer(manual, kr_apis[i].name, "");
        }
    } else if (strcmp(option, "--device") == 0) {
        offer(manual, "all", "");
    } else if (strcmp(option, "--mode") == 0 && (command & NEVER_TUNE)) {
        offer(manual, kr_mode_names[KR_MODE_MATCHED], "");
        offer(manual, kr_mode_names[KR_MODE_STOCK], "");
    } else if (strcmp(option, "--mode") == 0) {
        offer_each(manual, kr_mode_names + (command == KR_COMMAND_TUNE ? KR_MODE_TUNED : 0));
        offer(manual, "all", "");
    } else if (strcmp(option, "--math") == 0) {
        offer(manual, kr_math_names[KR_MATH_PRECISE], "");
        offer(manual, kr_math_names[KR_MATH_FAST], "");
    } else if (strcmp(option, "--to") == 0) {
        offer_each(manual, kr_language_words);
    } else if (strcmp(option, "--repetition") == 0) {
        offer_each(manual, kr_repetition_names);
    } else if (strcmp(option, "--vendors") == 0) {
        offer_topics(manual, KR_TOPIC_NVIDIA, KR_TOPIC_DOUBLE);
    } else if (strcmp(option, "--need") == 0) {
        offer_topics(manual, KR_TOPIC_DOUBLE, KR_TOPIC_LEARNING);
    } else if (strcmp(option, "--for") == 0) {
        offer_domains(manual);
        offer_workloads(manual, NULL);
    }
}

static void write_value(kr_manual *manual, const kr_command_row *command, const kr_option_row *row)
{
    start_place(manual, "value", command->name, row->name);
    offer_choices(manual, command->id, row->name);
    if (strstr(row->value, "FILE") || strcmp(row->value, "FOLDER") == 0) {
        set(manual, "files", strstr(row->value, "FILE") ? "*" : "/");
    }
    if (strcmp(row->value, "LIST") == 0 || strcmp(row->value, "NAME=FILE") == 0) {
        set(manual, "joint", strchr(row->value, '=') ? "=" : ",");
    }
    end_place(manual);
}

static void write_options(kr_manual *manual, const kr_command_row *command)
{
    const kr_option_row *end = kr_options + kr_option_count;
    start_place(manual, "options", command->name, "");
    offer(manual, "--help", "show the commands, or the options of one");
    if (!*command->name) {
        offer(manual, "--version", "show the version");
    }
    for (const kr_option_row *row = kr_options; row < end; row++) {
        if (row->commands & command->id) {
            offer(manual, row->name, row->help);
        }
    }
    end_place(manual);
    for (const kr_option_row *row = kr_options; row < end; row++) {
        if ((row->commands & command->id) && *row->value) {
            write_value(manual, command, row);
        }
    }
}

static void write_operands(kr_manual *manual, const kr_command_row *command)
{
    start_place(manual, "words", command->name, "");
    if (command->id & TAKE_RESULTS) {
        set(manual, "files", "json");
    } else {
        offer_workloads(manual, command);
    }
    if (command->id & TAKE_DOMAINS) {
        offer_domains(manual);
        offer(manual, "all", "every workload");
    }
    if (command->id & (TAKE_JOBS | KR_COMMAND_TRANSLATE)) {
        set(manual, "files", command->id & TAKE_JOBS ? "cu|cl|job" : "cu|cl");
    }
    end_place(manual);
    if (command->id & TAKE_PARAMS) {
        start_place(manual, "takes-parameters", command->name, "");
        end_place(manual);
    }
}

static void write_params(kr_manual *manual, const kr_workload *workload)
{
    start_place(manual, "parameters", workload->name, "");
    for (const kr_param *param = workload->params; param->name; param++) {
        offer(manual, kr_arena_format(&manual->arena, "%s=", param->name),
              kr_param_help(param, &manual->arena));
    }
    end_place(manual);
    for (const kr_param *param = workload->params; param->name; param++) {
        if (param->choices || param->kind == KR_PARAM_FILE) {
            start_place(manual, "parameter", workload->name, param->name);
            offer_each(manual, param->choices);
            set(manual, param->choices ? "joint" : "files", param->choices ? "," : "*");
            end_place(manual);
        }
    }
}

void kr_manual_write_offers(kr_manual *manual)
{
    const kr_command_row *commands = manual->program->commands;
    const kr_command_row *end = commands + manual->program->command_count;
    kr_text_append(&manual->text, "    commands)");
    for (const kr_command_row *command = commands + 1; command < end; command++) {
        offer(manual, command->name, command->summary);
    }
    end_place(manual);
    for (const kr_command_row *command = commands; command < end; command++) {
        write_options(manual, command);
        if (*command->words) {
            write_operands(manual, command);
        }
    }
    for (const kr_workload *const *workload = manual->workloads; *workload; workload++) {
        write_params(manual, *workload);
    }
}
