/* Reading what fills a buffer: zero[n], rand(lo,hi)[n], iota[n], (i%7)[n], {1,2,3} or @file. */
#include <inttypes.h>

#include "base/words.h"
#include "job/parts.h"

static const uint64_t most_elements = UINT64_C(1) << 48;

const char *kr_unalias(const kr_case *c, const char *name)
{
    for (size_t hops = 0; hops < c->given.count; hops++) {
        const kr_assignment *given = kr_assignment_find(&c->given, name);
        if (!given || !kr_assignment_find(&c->given, given->value)) {
            break;
        }
        name = given->value;
    }
    return name;
}

kr_data *kr_buffer_named(kr_case *c, const char *name)
{
    for (int round = 0; round < 2; round++, name = kr_unalias(c, name)) {
        for (kr_data *buffer = c->buffers; buffer < c->buffers + c->buffer_count; buffer++) {
            if (kr_is_named(buffer->name, name)) {
                return buffer;
            }
        }
    }
    return NULL;
}

bool kr_is_same_element(const kr_element *a, const kr_element *b)
{
    bool same = a->size_bytes == b->size_bytes && a->field_count == b->field_count;
    for (size_t i = 0; same && i < a->field_count; i++) {
        const kr_field *field = &a->fields[i];
        same = kr_is_named(field->name, b->fields[i].name) &&
               kr_number_type_same(field->type, b->fields[i].type) &&
               field->offset_bytes == b->fields[i].offset_bytes;
    }
    return same;
}

kr_element kr_element_copy(const kr_element *element, kr_arena *arena)
{
    kr_field *fields = kr_arena_allocate(arena, element->field_count, sizeof *fields);
    for (size_t i = 0; i < element->field_count; i++) {
        fields[i] = element->fields[i];
        fields[i].name = kr_arena_format(arena, "%s", fields[i].name);
    }
    kr_element copy = *element;
    copy.fields = fields;
    copy.type_name = kr_arena_format(arena, "%s", element->type_name);
    return copy;
}

/* Numbers of one type with no gaps, as in a float4. */
static bool is_uniform(const kr_element *element)
{
    bool is = element->field_count > 0 &&
              element->size_bytes == element->field_count * element->fields->type.size_bytes;
    for (size_t i = 1; is && i < element->field_count; i++) {
        is = kr_number_type_same(element->fields[i].type, element->fields->type);
    }
    return is;
}

bool kr_data_alike(const kr_data *a, const kr_data *b)
{
    const kr_element *one = &a->input->element;
    const kr_element *other = &b->input->element;
    return a->count * one->size_bytes == b->count * other->size_bytes &&
           (kr_is_same_element(one, other) ||
            (is_uniform(one) && is_uniform(other) &&
             kr_number_type_same(one->fields->type, other->fields->type)));
}

kr_status kr_load_array(kr_case *c, const char *path, const kr_element *element,
                        const kr_array **array, kr_error *error)
{
    kr_job *job = c->job->root;
    kr_data_file *file = job->data_files;
    while (file &&
           !(kr_is_named(file->path, path) && kr_is_same_element(&file->element, element))) {
        file = file->next;
    }
    if (!file) {
        kr_data_file read = {0};
        KR_TRY(kr_array_read(path, element, &read.array, &read.notes, error));
        file = memcpy(kr_arena_allocate(job->arena, 1, sizeof *file), &read, sizeof read);
        file->path = kr_arena_format(job->arena, "%s", path);
        file->element = kr_element_copy(element, job->arena);
        file->next = job->data_files;
        job->data_files = file;
    }
    kr_notes_merge(&c->problem->notes, &file->notes);
    *array = &file->array;
    return KR_OK;
}

/* Reads [n] or [rows][columns], and gives what stands before it. */
static kr_status read_shape(kr_case *c, const char *text, const char **head, kr_filling *filling,
                            kr_error *error)
{
    const char *at = text + strcspn(text, "[");
    size_t count;
    *head = kr_trimmed(text, (size_t)(at - text), &c->arena);
    while (*at) {
        const char *closing = strchr(at, ']');
        if (*at != '[' || !closing) {
            return KR_FAIL(error, KR_BAD_INPUT, "expected a length in [ ] at '%.40s'", at);
        }
        const char **lengths = kr_split_outside_brackets(
            kr_arena_copy(&c->arena, at + 1, (size_t)(closing - at - 1)), ",", &c->arena, &count);
        for (; *lengths; lengths++) {
            uint64_t length;
            KR_TRY(kr_work_out_count(c, *lengths, 1, most_elements, &length, error));
            filling->rows = filling->columns;
            filling->columns = filling->count > 0 ? length : 0;
            filling->count = kr_size_multiply(kr_max(filling->count, 1), length);
        }
        at = closing + 1 + strspn(closing + 1, " ");
    }
    return filling->count <= most_elements
               ? KR_OK
               : KR_FAIL(error, KR_BAD_INPUT, "a buffer has at most 2^48 elements");
}

static bool has_only_reals(const kr_element *element)
{
    bool only = true;
    for (size_t i = 0; i < element->field_count; i++) {
        only &= element->fields[i].type.kind == KR_NUMBER_REAL;
    }
    return only;
}

/* `text` starts and ends with a bracket. Each race of a sweep has its own list, so only the numbers
 * are kept. */
static kr_status read_list(kr_case *c, const char *text, kr_filling *filling, kr_error *error)
{
    kr_arena scratch = {0};
    const char **items = kr_split_outside_brackets(
        kr_arena_copy(&scratch, text + 1, strlen(text) - 2), ",", &scratch, &filling->list_count);
    filling->list = kr_arena_allocate(&c->arena, filling->list_count, sizeof *filling->list);
    kr_status status = KR_OK;
    for (size_t i = 0; status == KR_OK && i < filling->list_count; i++) {
        status = kr_work_out(c, items[i], has_only_reals(&filling->part), &filling->list[i], error);
    }
    kr_arena_free(&scratch);
    return status;
}

static kr_status read_range(kr_case *c, const char *text, kr_filling *filling, kr_error *error)
{
    KR_TRY(read_list(c, text, filling, error));
    if (filling->list_count != 2 ||
        !(kr_number_real(filling->list[0]) < kr_number_real(filling->list[1]))) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "rand(lo,hi) takes two bounds, the lower first; a length follows in "
                       "brackets, as in rand[n]");
    }
    filling->has_range = true;
    memcpy(filling->range, filling->list, sizeof filling->range);
    return KR_OK;
}

/* A file holds only the fields that it fills, with no gaps for the others. */
static kr_status read_file(kr_case *c, kr_filling *filling, kr_error *error)
{
    kr_element *element = &filling->array_element;
    *element = filling->part;
    if (!filling->is_whole) {
        kr_field *fields = kr_arena_allocate(c->job->arena, element->field_count, sizeof *fields);
        element->size_bytes = 0;
        for (size_t i = 0; i < element->field_count; i++) {
            const kr_field *field = &element->fields[i];
            fields[i] = (kr_field){element->field_count > 1 ? field->name : "", field->type,
                                   element->size_bytes};
            element->size_bytes += field->type.size_bytes;
        }
        element->fields = fields;
        element->type_name = filling->given.name;
    }
    const char *path = kr_path_beside(filling->given.value + 1, filling->given.file, &c->arena);
    KR_TRY(kr_load_array(c, path, element, &filling->array, error));
    filling->kind = KR_FILL_FILE;
    filling->count = filling->array->count;
    filling->columns = filling->array->columns;
    return KR_OK;
}

static bool is_one_call(kr_case *c, const char *text, const char *opening)
{
    size_t count;
    kr_split_outside_brackets(text, "+-*/%<>=&|^?", &c->arena, &count);
    return count == 1 && kr_starts_with(text, opening) &&
           text[strlen(text) - 1] == (opening[0] == '{' ? '}' : ')');
}

static kr_status read_filling(kr_case *c, const kr_data *data, kr_filling *filling, kr_error *error)
{
    if (filling->given.value[0] == '@') {
        return read_file(c, filling, error);
    }
    const char *head;
    KR_TRY(read_shape(c, filling->given.value, &head, filling, error));
    if (kr_is_named(head, "local")) {
        return KR_FAIL(error, KR_BAD_INPUT, "local[n] is for a __local argument, and this is '%s'",
                       data->input->declaration);
    }
    if (kr_is_named(head, "zero") || kr_is_named(head, "rand")) {
        filling->kind = head[0] == 'z' ? KR_FILL_ZERO : KR_FILL_RANDOM;
        return KR_OK;
    }
    if (is_one_call(c, head, "rand(")) {
        filling->kind = KR_FILL_RANDOM;
        return read_range(c, strchr(head, '('), filling, error);
    }
    if (is_one_call(c, head, "{")) {
        filling->kind = KR_FILL_LIST;
        KR_TRY(read_list(c, head, filling, error));
        size_t field_count = kr_max(filling->part.field_count, 1);
        if (filling->list_count % field_count != 0) {
            return KR_FAIL(error, KR_BAD_INPUT, "it has %zu numbers, and an element takes %zu",
                           filling->list_count, field_count);
        }
        uint64_t count = filling->list_count / field_count;
        filling->count = filling->count > 0 ? filling->count : count;
        return count <= filling->count
                   ? KR_OK
                   : KR_FAIL(error, KR_BAD_INPUT, "the list is longer than the buffer");
    }
    const kr_slots slots = {{[KR_SLOT_INDEX] = "i", [KR_SLOT_RANDOM] = "rand"}};
    filling->kind = KR_FILL_FORMULA;
    filling->formula = kr_arena_allocate(&c->arena, 1, sizeof *filling->formula);
    return kr_read_formula(c, kr_is_named(head, "iota") ? "i" : head, &slots, filling->formula,
                           error);
}

/* The fields that a name such as nodes.start picks, which lie together. */
static kr_status pick_fields(const kr_data *data, const char *name, kr_element *part,
                             kr_error *error)
{
    const kr_element *whole = &data->input->element;
    const char *path = name + strlen(data->name);
    path += path[0] == '.';
    *part = *whole;
    if (!path[0]) {
        return KR_OK;
    }
    part->field_count = 0;
    for (size_t i = whole->field_count; i-- > 0;) {
        if (kr_is_part_of(whole->fields[i].name, path)) {
            part->fields = &whole->fields[i];
            part->field_count++;
        }
    }
    if (part->field_count == 0) {
        return KR_FAIL(error, KR_BAD_INPUT, "%s has no member '%s'", whole->type_name, path);
    }
    return KR_OK;
}

static kr_status settle_count(kr_case *c, kr_data *data, const kr_filling *filling, kr_error *error)
{
    if (data->count == 0 && filling->count == 0) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "'%s' is a buffer, so it needs a length, as in %s=rand[1024]",
                       data->input->declaration, data->name);
    }
    if (data->count == 0) {
        data->count = filling->count;
        data->columns = filling->columns;
        data->rows = filling->rows;
    }
    bool is_variable = data->input->kind == KR_TAKES_VARIABLE;
    if (filling->count > data->count ||
        (filling->count > 0 && filling->count < data->count && !is_variable)) {
        return KR_FAIL(error, KR_BAD_INPUT, "it gives %" PRIu64 " elements, and '%s' has %" PRIu64,
                       filling->count, data->name, data->count);
    }
    if (filling->count > 0 && filling->count < data->count) {
        kr_notes_add(&c->problem->notes,
                     "only the first %" PRIu64 " of the %" PRIu64 " elements of %s were filled",
                     filling->count, data->count, data->name);
    }
    return KR_OK;
}

static kr_status add_filling(kr_case *c, const kr_assignment *given, kr_data *data, kr_error *error)
{
    data->fillings =
        kr_arena_grow(&c->arena, data->fillings, data->filling_count, sizeof(kr_filling));
    kr_filling *filling = &data->fillings[data->filling_count++];
    *filling = (kr_filling){.given = *given, .is_whole = kr_is_named(given->name, data->name)};
    if (pick_fields(data, given->name, &filling->part, error) != KR_OK ||
        read_filling(c, data, filling, error) != KR_OK ||
        settle_count(c, data, filling, error) != KR_OK) {
        return kr_blame(given, error);
    }
    return KR_OK;
}

kr_status kr_data_read(kr_case *c, const kr_assignments *given, kr_data *data, kr_error *error)
{
    /* What fills a buffer may ask for its length, once that is known. */
    if (data->is_read || (data->is_being_read && data->count > 0)) {
        return KR_OK;
    }
    if (data->is_being_read) {
        return KR_FAIL(error, KR_BAD_INPUT, "the length of '%s' depends on itself", data->name);
    }
    data->is_being_read = true;
    if (data->input->holds_pointer) {
        kr_notes_add(&c->problem->warnings,
                     "the pointers inside %s are null, since only a host program can fill them",
                     data->name);
    }
    const kr_assignment *whole = kr_assignment_find(given, data->name);
    KR_TRY(whole ? add_filling(c, whole, data, error) : KR_OK);
    for (const kr_assignment *part = given->items; part < given->items + given->count; part++) {
        if (part != whole && kr_is_part_of(part->name, data->name)) {
            KR_TRY(add_filling(c, part, data, error));
        }
    }
    data->is_read = true;
    return KR_OK;
}

kr_status kr_read_local(kr_case *c, const kr_assignment *assignment, const kr_element *element,
                        uint32_t *size_bytes, kr_error *error)
{
    const char *head;
    kr_filling shape = {0};
    const kr_assignment *named = kr_assignment_find(&c->given, kr_unalias(c, assignment->value));
    if (read_shape(c, (named ? named : assignment)->value, &head, &shape, error) != KR_OK) {
        return kr_blame(assignment, error);
    }
    uint64_t total_bytes = kr_size_multiply(shape.count, element->size_bytes);
    if (!kr_is_named(head, "local") || total_bytes == 0 || total_bytes > KR_GIB) {
        kr_error_set(error, "it is a __local argument, so it takes local[n], of at most 1 GiB");
        return kr_blame(assignment, error);
    }
    *size_bytes = (uint32_t)total_bytes;
    return KR_OK;
}
