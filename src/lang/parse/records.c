/* Structs and unions, as both languages have them. */
#include <stdlib.h>

#include "lang/parse/parser.h"

void kr_add_unnamed_member(kr_parser *parser, kr_record *record, const kr_type *type)
{
    kr_compiler *compiler = parser->compiler;
    const char *name = kr_arena_format(&compiler->arena, "unnamed_%zu", record->member_count + 1);
    kr_record_add(compiler, record, name, type, 0, kr_here(parser));
    record->members[record->member_count - 1].is_unnamed = true;
}

kr_expr *kr_member_named(kr_compiler *compiler, kr_expr *base, const char *name)
{
    const kr_record *record = base->type->record;
    if (!record || !record->is_complete) {
        return NULL;
    }
    const kr_member *member = kr_record_member(record, name);
    kr_expr *found = member ? kr_select_member(compiler, base, member) : NULL;
    for (size_t i = 0; !found && i < record->member_count; i++) {
        member = &record->members[i];
        if (member->is_unnamed) {
            found = kr_member_named(compiler, kr_select_member(compiler, base, member), name);
        }
    }
    return found;
}

static const kr_type *new_half(kr_parser *parser)
{
    kr_type *type = kr_record_type_new(parser->compiler, "half", false, kr_here(parser));
    kr_record_add(parser->compiler, type->record, "bits", kr_scalar_type(KR_USHORT), 0,
                  kr_here(parser));
    kr_record_finish(type->record, 0);
    type->record->is_half = true;
    return type;
}

static const kr_type *new_vector(kr_parser *parser, const char *name, const kr_type *component,
                                 unsigned width)
{
    kr_compiler *compiler = parser->compiler;
    kr_type *type = kr_record_type_new(parser->compiler, name, false, kr_here(parser));
    for (unsigned i = 0; i < width; i++) {
        const char *member = width > KR_MAX_WIDTH ? kr_arena_format(&compiler->arena, "s%x", i)
                                                  : kr_arena_copy(&compiler->arena, &"xyzw"[i], 1);
        kr_record_add(compiler, type->record, member, component, 0, kr_here(parser));
    }
    kr_record_finish(type->record, kr_size_of(component) * (width + (width == 3)));
    return type;
}

static const kr_type *new_handle(kr_parser *parser, const char *name)
{
    const kr_type *type = new_vector(parser, name, kr_scalar_type(KR_UINT), 1);
    type->record->is_handle = true;
    return kr_pointer_type(parser->compiler, kr_qualified(parser->compiler, type, KR_GLOBAL),
                           kr_here(parser));
}

static const kr_type *new_heading_type(kr_parser *parser, const char *name)
{
    bool is_cpp = parser->grammar->is_cpp;
    size_t letters = strcspn(name, "0123456789");
    unsigned width = (unsigned)strtoul(name + letters, NULL, 10);
    if (kr_is_among(name, is_cpp ? "cudaTextureObject_t cudaSurfaceObject_t"
                                 : "image1d_t image1d_array_t image1d_buffer_t image2d_t "
                                   "image2d_array_t image3d_t sampler_t")) {
        return new_handle(parser, name);
    }
    if (kr_same(name, "half")) {
        return new_half(parser);
    }
    if (kr_is_among(name, is_cpp ? "half2" : "half2 half3 half4 half8 half16")) {
        return new_vector(parser, name, kr_heading_type(parser, "half"), width);
    }
    return NULL;
}

const kr_type *kr_heading_type(kr_parser *parser, const char *name)
{
    bool is_storage = !parser->grammar->is_cpp && kr_starts_with(name, "half");
    if (!parser->reading->wants_heading && !is_storage) {
        return NULL;
    }
    name += parser->grammar->is_cpp && kr_starts_with(name, "__half") ? strlen("__") : 0;
    const kr_type *type = kr_map_get(&parser->reading->heading_types, name);
    type = type ? type : new_heading_type(parser, name);
    kr_map_set(parser->compiler, &parser->reading->heading_types, name, (void *)type);
    return type;
}
