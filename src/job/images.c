/* Images, textures, surfaces and samplers. A signature does not say what they hold, so that is
 * taken from how the source reads them, and from --image NAME=WORD,... */

#include "base/names.h"
#include "job/parts.h"

/* The edges are in the order of kr_image_edge. */
static const char *const words[] = {"wrap",   "clamp",      "mirror", "border",
                                    "linear", "normalized", "unorm",  NULL};

enum {
    LINEAR = KR_EDGE_BORDER + 1,
    NORMALIZED,
    UNORM
};

static const struct {
    const char *name;
    kr_number_type type;
} channels[] = {
    {"float", {KR_NUMBER_REAL, 4}},   {"half", {KR_NUMBER_REAL, 2}},
    {"int", {KR_NUMBER_SIGNED, 4}},   {"uint", {KR_NUMBER_UNSIGNED, 4}},
    {"short", {KR_NUMBER_SIGNED, 2}}, {"ushort", {KR_NUMBER_UNSIGNED, 2}},
    {"char", {KR_NUMBER_SIGNED, 1}},  {"uchar", {KR_NUMBER_UNSIGNED, 1}},
};

/* Such as float or uchar4. */
static bool read_texel(const char *word, kr_image_view *view)
{
    for (size_t i = 0; i < KR_COUNT(channels); i++) {
        const char *width =
            word + (kr_starts_with(word, channels[i].name) ? strlen(channels[i].name) : 0);
        if (width > word && (!width[0] || (strchr("124", width[0]) && !width[1]))) {
            view->channel = channels[i].type;
            view->channel_count = width[0] ? (uint32_t)(width[0] - '0') : 1;
            return true;
        }
    }
    return false;
}

static kr_status read_words(const char *list, kr_arena *arena, kr_image_view *view,
                            const char **texel, kr_error *error)
{
    size_t count;
    for (const char **word = kr_split_outside_brackets(list, ",", arena, &count); *word; word++) {
        size_t index;
        if (read_texel(*word, view)) {
            *texel = *word;
            continue;
        }
        if (kr_name_find("word", *word, words, &index, error) != KR_OK) {
            return KR_FAIL(error, KR_BAD_INPUT,
                           "'%.40s' is neither a type such as uchar4, nor one of "
                           "unorm, linear, normalized, clamp, border, wrap and mirror",
                           *word);
        }
        view->edge = index < LINEAR ? (kr_image_edge)index : view->edge;
        view->interpolates |= index == LINEAR;
        view->has_unit_coordinates |= index == NORMALIZED;
        view->reads_as_real |= index == UNORM;
    }
    if (view->reads_as_real &&
        (view->channel.kind == KR_NUMBER_REAL || view->channel.size_bytes > 2)) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "unorm goes with a type of 8 or 16 bits, such as uchar4");
    }
    if ((view->edge == KR_EDGE_WRAP || view->edge == KR_EDGE_MIRROR) &&
        !view->has_unit_coordinates) {
        return KR_FAIL(error, KR_BAD_INPUT, "wrap and mirror go with normalized");
    }
    return KR_OK;
}

static const char *likely_texel(const kr_image_use *use, kr_image_view *view)
{
    const char *texel = kr_starts_with(use->type, "cuda") ? "float" : "float4";
    if (strstr(use->function, "_imagei") || strstr(use->function, "_imageui")) {
        texel = strstr(use->function, "_imagei") ? "int4" : "uint4";
    }
    texel = read_texel(use->texel, view) ? use->texel : texel;
    read_texel(texel, view);
    return texel;
}

static kr_status read_view(const kr_job *job, const kr_input *input, kr_image_view *view,
                           const char **texel, kr_error *error)
{
    const kr_image_use *use = &input->image;
    const char *digit =
        strpbrk(kr_starts_with(use->type, "image") ? use->type : use->function, "123");
    *view = (kr_image_view){
        .kind = kr_is_named(use->type, "sampler_t")        ? KR_SAMPLER
                : strstr(use->type, "Surface")             ? KR_SURFACE
                : kr_is_named(use->function, "tex1Dfetch") ? KR_LINEAR_TEXTURE
                                                           : KR_IMAGE,
        .axis_count = digit ? (uint32_t)(*digit - '0') : 0,
        .edge = KR_EDGE_CLAMP,
    };
    *texel = likely_texel(use, view);
    if (strstr(use->type, "_array") || strstr(use->type, "_buffer") ||
        strstr(use->function, "Layered") || strstr(use->function, "ubemap")) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "'%s' is not a plain image of one to three axes, so only a "
                       "host program can make it",
                       input->declaration);
    }
    const kr_assignments *options = &job->script->options;
    for (const kr_assignment *item = options->items; item < options->items + options->count;
         item++) {
        size_t length = strlen(input->name);
        if (kr_is_named(item->name, "--image") && kr_starts_with(item->value, input->name) &&
            item->value[length] == '=' &&
            read_words(item->value + length + 1, job->arena, view, texel, error) != KR_OK) {
            return kr_blame(item, error);
        }
    }
    return KR_OK;
}

kr_status kr_type_images(const kr_job *job, kr_signature *signature, kr_error *error)
{
    static const char *const names[] = {"x", "y", "z", "w"};
    for (kr_input *input = signature->inputs; input < signature->inputs + signature->input_count;
         input++) {
        kr_image_view view;
        const char *texel;
        if (!input->image.type) {
            continue;
        }
        KR_TRY(read_view(job, input, &view, &texel, error));
        kr_field *fields = kr_arena_allocate(job->arena, view.channel_count, sizeof *fields);
        for (uint32_t i = 0; i < view.channel_count; i++) {
            fields[i] = (kr_field){view.channel_count > 1 ? names[i] : "", view.channel,
                                   i * view.channel.size_bytes};
        }
        input->element = (kr_element){texel, view.channel_count * view.channel.size_bytes, fields,
                                      view.channel_count};
        input->element_count = view.kind == KR_SAMPLER;
    }
    return KR_OK;
}

kr_status kr_view_image(kr_case *c, const kr_data *data, kr_image_view *view, kr_error *error)
{
    static const char *const shapes[] = {"", "[n]", "[rows][columns]", "[layers][rows][columns]"};
    const char *texel;
    KR_TRY(read_view(c->job, data->input, view, &texel, error));
    if (view->kind == KR_SAMPLER) {
        return KR_OK;
    }
    uint32_t given_axes = data->rows > 0 ? 3 : data->columns > 0 ? 2 : 1;
    view->axis_count = view->axis_count > 0 ? view->axis_count : given_axes;
    if ((view->axis_count > 1 && view->axis_count != given_axes) || data->count > UINT32_MAX) {
        kr_error_set(error, "'%s' has the shape %s, of under 2^32 elements",
                     data->input->declaration, shapes[view->axis_count]);
        return kr_blame(&data->fillings->given, error);
    }
    view->size[0] = (uint32_t)(view->axis_count > 1 ? data->columns : data->count);
    view->size[1] = (uint32_t)(view->axis_count > 2 ? data->rows : data->count / view->size[0]);
    view->size[2] = (uint32_t)(data->count / view->size[0] / view->size[1]);
    kr_notes_add(&c->problem->notes, "%s holds %s%s; --image changes that", data->name, texel,
                 view->reads_as_real ? ", read as 0 to 1" : "");
    return KR_OK;
}
