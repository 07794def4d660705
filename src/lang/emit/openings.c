#include "lang/emit/openings.h"

void kr_write_preliminaries(kr_writer *writer, const kr_program *program)
{
    const kr_compiler *compiler = writer->compiler;
    for (size_t i = 0; i < compiler->requirement_count; i++) {
        kr_write_line(writer, compiler->requirements[i]);
    }
    for (size_t i = 0; i < program->static_count; i++) {
        const kr_symbol *array = program->statics[i];
        if (array->size_macro) {
            kr_write_format(
                writer,
                "\n// The source is given the size of %s at the launch. This port takes "
                "no such argument,\n// and has an array in its place. Set its bytes "
                "here.\n#ifndef %s\n#define %s %u\n#endif\n",
                array->spelling, array->size_macro, array->size_macro, kr_size_of(array->type));
        }
    }
}

const char *kr_sized_name(kr_writer *writer, const kr_symbol *array)
{
    uint32_t element_bytes = kr_size_of(array->type->element);
    return kr_arena_format(&writer->compiler->arena, "%s[(%s + %u) / %u]", array->spelling,
                           array->size_macro, element_bytes - 1, element_bytes);
}
