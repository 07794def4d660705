#include "cli/outputs.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/console.h"
#include "report/pages/pages.h"

enum {
    READERS_OF_RESULTS = KR_COMMAND_ADVISE | KR_COMMAND_COMPARE | KR_COMMAND_REPORT
};

static void add(kr_destinations *list, kr_destination item, kr_arena *arena)
{
    list->items = kr_arena_grow(arena, list->items, list->count, sizeof item);
    list->items[list->count++] = item;
}

static const char *report_option(const kr_invocation *call)
{
    return call->id == KR_COMMAND_REPORT ? "-o" : "--report";
}

kr_destinations kr_destinations_of(kr_invocation *call)
{
    kr_destinations list = {0};
    if (call->json_path && strcmp(call->json_path, "-") != 0) {
        add(&list, (kr_destination){"--json", call->json_path, "", false}, &call->arena);
    }
    if (call->t4_path) {
        add(&list, (kr_destination){"--t4", call->t4_path, "", false}, &call->arena);
    }
    for (const kr_save *save = call->saves; save < call->saves + call->race.save_count; save++) {
        add(&list, (kr_destination){"--save", save->path, save->name, false}, &call->arena);
    }
    for (size_t i = 0; i < call->report_paths.count; i++) {
        add(&list, (kr_destination){report_option(call), call->report_paths.items[i], "", true},
            &call->arena);
    }
    return list;
}

kr_status kr_destination_refuse_input(const kr_destination *destination, kr_error *error)
{
    return KR_FAIL(error, KR_BAD_INPUT, "%s: it would replace the input %s", destination->option,
                   destination->path);
}

static kr_status check_apart(const kr_destination *own, const kr_destination *other,
                             kr_error *error)
{
    if (!kr_file_same(own->path, other->path)) {
        return KR_OK;
    }
    if (strcmp(own->option, other->option) == 0) {
        return !own->is_report && kr_file_is_stream(own->path)
                   ? KR_OK
                   : KR_FAIL(error, KR_BAD_INPUT, "%s: %s is named twice", own->option, own->path);
    }
    return KR_FAIL(error, KR_BAD_INPUT, "%s would replace %s, which is the %s file too",
                   own->option, own->path,
                   strcmp(other->option, "--json") == 0 ? "results" : other->option);
}

static kr_status check_unread(const kr_invocation *call, const kr_destination *own, kr_error *error)
{
    for (size_t i = 0; (call->id & READERS_OF_RESULTS) && i < call->words.count; i++) {
        if (kr_file_same(own->path, call->words.items[i]) && !kr_file_is_stream(own->path)) {
            return KR_FAIL(error, KR_BAD_INPUT, "%s would replace the results in %s", own->option,
                           call->words.items[i]);
        }
    }
    return KR_OK;
}

/* A folder for charts is made if the one above it stands. */
static kr_status check_folder(const char *path, kr_arena *arena, kr_error *error)
{
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/') {
        length--;
    }
    struct stat facts;
    const char *folder = kr_arena_copy(arena, path, length);
    return kr_file_check_writable(
        stat(folder, &facts) == 0 ? kr_arena_format(arena, "%s/chart.svg", folder) : folder, error);
}

static kr_status check_writable(kr_invocation *call, const kr_destination *own, kr_error *error)
{
    if (own->is_report && kr_has_extension(own->path, "/")) {
        return check_folder(own->path, &call->arena, error);
    }
    KR_TRY(kr_file_check_writable(own->path, error));
    if (!kr_file_is_stream(own->path) && !kr_file_claim(own->path)) {
        kr_complain(kr_arena_format(
            &call->arena, "warning: another run writes %s too, and the one that ends last wins",
            own->path));
    }
    return KR_OK;
}

kr_status kr_outputs_check(kr_invocation *call, kr_error *error)
{
    const kr_destinations list = kr_destinations_of(call);
    for (const kr_destination *own = list.items; own < list.items + list.count; own++) {
        KR_TRY(own->is_report ? kr_report_check_name(own->path, error) : KR_OK);
        KR_TRY(check_unread(call, own, error));
        for (const kr_destination *earlier = list.items; earlier < own; earlier++) {
            KR_TRY(check_apart(own, earlier, error));
        }
        if (check_writable(call, own, error) != KR_OK) {
            kr_error_add_context(error, "%s", own->option);
            return KR_BAD_INPUT;
        }
    }
    return KR_OK;
}

kr_status kr_outputs_check_chart(kr_invocation *call, const char *path, kr_error *error)
{
    const kr_destination chart = {report_option(call), path, "", true};
    const kr_destinations list = kr_destinations_of(call);
    for (size_t i = 0; i < list.count && !list.items[i].is_report; i++) {
        KR_TRY(check_apart(&chart, &list.items[i], error));
    }
    return check_unread(call, &chart, error);
}

kr_status kr_outputs_check_wanted(kr_invocation *call, kr_error *error)
{
    bool writes_files = kr_destinations_of(call).count > 0 || call->keep_folder;
    return writes_files ? KR_OK : kr_console_check(error);
}

bool kr_json_is_printed(const kr_invocation *call)
{
    const char *path = call->json_path;
    return path && (strcmp(path, "-") == 0 || kr_file_is_open_as(path, STDOUT_FILENO));
}

kr_status kr_json_output_write(const kr_invocation *call, kr_text *json, kr_error *error)
{
    kr_status status = kr_json_is_printed(call)
                           ? kr_print(json, error)
                           : kr_file_replace(call->json_path, json->data, json->length, error);
    kr_text_free(json);
    return status;
}

kr_status kr_outputs_publish(const kr_invocation *call, kr_text *table, kr_text *json,
                             kr_error *error)
{
    kr_error cause;
    kr_status status = call->json_path ? kr_json_output_write(call, json, error) : KR_OK;
    if (!kr_json_is_printed(call)) {
        status = kr_first_failure(status, kr_print(table, &cause), &cause, error);
    }
    kr_text_free(json);
    kr_text_free(table);
    return status;
}

kr_status kr_first_failure(kr_status so_far, kr_status status, const kr_error *cause,
                           kr_error *error)
{
    if (status != KR_OK && so_far == KR_OK) {
        *error = *cause;
        return status;
    }
    if (status != KR_OK && strcmp(cause->message, error->message) != 0) {
        kr_complain(cause->message);
    }
    return so_far;
}
