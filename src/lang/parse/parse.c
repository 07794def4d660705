/* Where parsing starts. */
#include "lang/parse/cpp.h"

static kr_parser start(const kr_unit *unit, const kr_instance *instance)
{
    kr_compiler *compiler = unit->compiler;
    kr_reading *reading = KR_NEW(compiler, kr_reading);
    reading->file.name = "";
    reading->is_parsed = kr_arena_allocate(&compiler->arena, unit->declaration_count, sizeof(bool));
    kr_parser parser = {
        .compiler = compiler,
        .unit = unit,
        .grammar = unit->language == KR_LANGUAGE_CUDA ? &kr_cpp_grammar : &kr_opencl_grammar,
        .instance = instance,
        .caller = instance ? &instance->place : NULL,
        .reading = reading,
        .token = unit->tokens.items,
        .scope = &reading->file,
    };
    kr_list_keywords(&parser);
    return parser;
}

kr_function *kr_parse_kernel(kr_unit *unit, const char *name)
{
    kr_parser parser = start(unit, NULL);
    return parser.grammar->is_cpp ? kr_parse_cuda_kernel(&parser, name)
                                  : kr_parse_opencl_function(&parser, name);
}

kr_heading kr_parse_heading(kr_unit *unit, const char *name)
{
    kr_parser parser = start(unit, NULL);
    parser.reading->wants_heading = true;
    return parser.grammar->is_cpp ? kr_parse_cuda_heading(&parser, name)
                                  : (kr_heading){.kernel = kr_parse_opencl_function(&parser, name)};
}

kr_function *kr_parse_generic(kr_unit *unit, const char *name, const kr_instance *instance)
{
    if (!kr_map_get(&unit->mentions, name)) {
        return NULL;
    }
    kr_parser parser = start(unit, instance);
    for (size_t i = 0; i < instance->binding_count; i++) {
        const kr_binding *binding = &instance->bindings[i];
        kr_declare(&parser, (kr_entity){.kind = binding->value ? KR_NAMES_VALUE : KR_NAMES_TYPE,
                                        .name = binding->name,
                                        .place = instance->place,
                                        .type = binding->type,
                                        .value = binding->value});
    }
    kr_function *first = kr_parse_opencl_function(&parser, name);
    for (size_t i = 0; i < parser.reading->body_count; i++) {
        kr_function *function = parser.reading->bodies[i].function;
        function->name =
            kr_arena_format(&unit->compiler->arena, "%s_%s", function->name, instance->suffix);
        function->is_generated = true;
    }
    return first;
}
