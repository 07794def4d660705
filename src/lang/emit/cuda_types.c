/* Types as CUDA C says them, with OpenCL's layout. */
#include "lang/emit/cuda.h"

static const char *scalar_name(kr_type_kind kind)
{
    static const char *const names[] = {
        "void", "bool",     "signed char", "unsigned char",      "short", "unsigned short",
        "int",  "unsigned", "long long",   "unsigned long long", "float", "double",
    };
    return names[kind];
}

/* CUDA's vectors of three, and of 32 bytes, are not laid out as OpenCL's are. */
bool kr_cuda_needs_own_vector(const kr_type *type)
{
    return type->width == 3 || kr_size_of(type) > KR_VECTOR_BYTES;
}

const char *kr_cuda_base_name(kr_writer *writer, const kr_type *type)
{
    kr_compiler *compiler = writer->compiler;
    if (type->kind == KR_RECORD) {
        return type->record->spelling;
    }
    if (!kr_is_vector(type)) {
        return type->is_address && type->kind == KR_ULONG ? "size_t" : scalar_name(type->kind);
    }
    if (kr_cuda_needs_own_vector(type)) {
        ((kr_cuda_state *)writer->target)->has_own_vector[type->kind][type->width] = true;
        return kr_arena_format(&compiler->arena, "kr_%s", kr_type_name(compiler, type));
    }
    return kr_arena_format(&compiler->arena, "%s%s%u", kr_kind_name(type->kind),
                           kr_is_long(type) ? "long" : "", type->width);
}

/* `name` may be empty, for a cast. */
void kr_cuda_write_declared(kr_writer *writer, const kr_type *type, const char *name)
{
    kr_arena *arena = &writer->compiler->arena;
    for (; type->element; type = type->element) {
        if (type->kind == KR_ARRAY) {
            name =
                kr_arena_format(arena, name[0] == '*' ? "(%s)[%u]" : "%s[%u]", name, type->length);
        } else {
            name = kr_arena_format(arena, "*%s%s%s", type->qualifiers & KR_CONST ? "const " : "",
                                   type->qualifiers & KR_RESTRICT ? "__restrict__ " : "", name);
        }
    }
    kr_write_format(writer, "%s%s%s%s%s", type->qualifiers & KR_CONST ? "const " : "",
                    type->qualifiers & KR_VOLATILE ? "volatile " : "",
                    kr_cuda_base_name(writer, type), name[0] ? " " : "", name);
}

void kr_cuda_write_records(kr_writer *writer, const kr_program *program)
{
    for (size_t i = 0; i < program->record_count; i++) {
        const kr_record *record = program->records[i];
        if (!record->is_complete || record->holds_address) {
            kr_write_format(writer, "\n%s %s;\n", record->is_union ? "union" : "struct",
                            record->spelling);
        }
    }
    for (size_t i = 0; i < program->record_count; i++) {
        const kr_record *record = program->records[i];
        if (!record->is_complete) {
            continue;
        }
        kr_write(writer, record->is_union ? "\nunion " : "\nstruct ");
        if (record->is_realigned) {
            kr_write_format(writer, "__align__(%u) ", record->alignment_bytes);
        }
        kr_write_format(writer, "%s {\n", record->spelling);
        for (size_t k = 0; k < record->member_count; k++) {
            const kr_member *member = &record->members[k];
            kr_write(writer, "    ");
            if (member->alignment_bytes > kr_alignment_of(member->type)) {
                kr_write_format(writer, "__align__(%u) ", member->alignment_bytes);
            }
            const kr_type *type = kr_unqualified(writer->compiler, member->type);
            type = kr_qualified(writer->compiler, type, member->type->qualifiers & KR_VOLATILE);
            kr_cuda_write_declared(writer, type, member->spelling);
            kr_write(writer, ";\n");
        }
        kr_write(writer, "};\n");
    }
}

static void write_volatile_helpers(kr_writer *writer, const kr_type *vector)
{
    const char *name = kr_cuda_base_name(writer, vector);
    kr_write_format(
        writer, "\nstatic __device__ inline %s kr_load(const volatile %s &from)\n{\n    return {",
        name, name);
    for (unsigned i = 0; i < vector->width; i++) {
        kr_write_format(writer, "%sfrom.%c", i > 0 ? ", " : "", "xyzw"[i]);
    }
    kr_write_format(writer,
                    "};\n}\n\nstatic __device__ inline %s kr_store(volatile %s &to, %s value)\n{\n",
                    name, name, name);
    for (unsigned i = 0; i < vector->width; i++) {
        kr_write_format(writer, "    to.%c = value.%c;\n", "xyzw"[i], "xyzw"[i]);
    }
    kr_write(writer, "    return value;\n}\n");
}

void kr_cuda_write_vector_support(kr_writer *writer, const kr_cuda_state *state)
{
    for (kr_type_kind kind = KR_CHAR; kind <= KR_DOUBLE; kind++) {
        for (unsigned width = 2; width <= KR_MAX_WIDTH; width++) {
            const kr_type *type = kr_vector_type(kind, width);
            if (state->has_own_vector[kind][width]) {
                kr_write_format(writer, "\nstruct __align__(%u) %s {\n    %s x, y, z%s;\n};\n",
                                kr_size_of(type), kr_cuda_base_name(writer, type),
                                scalar_name(kind), width == 4 ? ", w" : "");
            }
            if (state->copies_volatile[kind][width]) {
                write_volatile_helpers(writer, type);
            }
        }
    }
}
