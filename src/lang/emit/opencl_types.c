/* Types as OpenCL C says them, with the source's layout. */
#include "lang/emit/opencl.h"

static const char *space_word(unsigned qualifiers)
{
    if (qualifiers & (KR_GLOBAL | KR_LOCAL)) {
        return qualifiers & KR_GLOBAL ? "__global " : "__local ";
    }
    return qualifiers & KR_CONSTANT ? "__constant " : "";
}

static void write_qualifiers(kr_writer *writer, const kr_type *type)
{
    unsigned qualifiers = type->qualifiers;
    kr_write_format(writer, "%s%s%s%s", space_word(qualifiers),
                    (qualifiers & KR_CONST) && !(qualifiers & KR_CONSTANT) ? "const " : "",
                    qualifiers & KR_VOLATILE ? "volatile " : "",
                    (qualifiers & KR_RESTRICT) && type->kind == KR_POINTER ? "restrict " : "");
}

/* A size_t is written as ulong, which is as wide as CUDA's on every device. */
void kr_opencl_write_before_name(kr_writer *writer, const kr_type *type, bool is_stored)
{
    if (type->kind == KR_ARRAY) {
        kr_opencl_write_before_name(writer, type->element, true);
        return;
    }
    if (type->kind == KR_POINTER) {
        kr_opencl_write_before_name(writer, type->element, true);
        kr_write(writer, type->element->kind == KR_ARRAY ? "(*" : "*");
    }
    write_qualifiers(writer, type);
    if (type->kind == KR_RECORD) {
        kr_write_format(writer, "%s ", type->record->spelling);
    } else if (type->kind != KR_POINTER) {
        bool is_byte = type->kind == KR_BOOL && is_stored;
        kr_write_format(writer, "%s ", is_byte ? "uchar" : kr_type_name(writer->compiler, type));
    }
}

void kr_opencl_write_after_name(kr_writer *writer, const kr_type *type)
{
    for (; type->element; type = type->element) {
        if (type->kind == KR_POINTER) {
            kr_write(writer, type->element->kind == KR_ARRAY ? ")" : "");
        } else if (type->length > 0) {
            kr_write_format(writer, "[%u]", type->length);
        } else {
            kr_write(writer, "[]");
        }
    }
}

void kr_opencl_write_declared(kr_writer *writer, const kr_type *type, const char *name,
                              bool is_stored)
{
    kr_text *output = &writer->compiler->output;
    kr_opencl_write_before_name(writer, type, is_stored);
    if (!name[0] && output->data[output->length - 1] == ' ') {
        output->data[--output->length] = '\0';
    }
    kr_write(writer, name);
    kr_opencl_write_after_name(writer, type);
}

void kr_opencl_write_alignment(kr_writer *writer, uint32_t alignment_bytes)
{
    kr_write_format(writer, " __attribute__((aligned(%u)))", alignment_bytes);
}

/* C++ lets a constructor set a const member, and C does not. */
static void write_member(kr_writer *writer, const kr_member *member)
{
    kr_compiler *compiler = writer->compiler;
    const kr_type *type = kr_qualified(compiler, kr_unqualified(compiler, member->type),
                                       member->type->qualifiers & (KR_VOLATILE | KR_RESTRICT));
    kr_write(writer, "    ");
    kr_opencl_write_declared(writer, type, member->spelling, true);
    if (member->alignment_bytes < kr_alignment_of(type)) {
        kr_write(writer, " __attribute__((packed))");
    }
    if (member->alignment_bytes != kr_alignment_of(type)) {
        kr_opencl_write_alignment(writer, member->alignment_bytes);
    }
    kr_write(writer, ";\n");
}

static const char *keyword_of(const kr_record *record)
{
    return record->is_union ? "union" : "struct";
}

static bool is_declared_ahead(const kr_record *record)
{
    return !record->is_complete || record->holds_address;
}

static void write_record(kr_writer *writer, const kr_record *record)
{
    bool is_ahead = is_declared_ahead(record);
    kr_write_format(writer, "\n%s%s", is_ahead ? "" : "typedef ", keyword_of(record));
    if (record->is_realigned) {
        kr_opencl_write_alignment(writer, record->alignment_bytes);
    }
    kr_write_format(writer, "%s%s {\n", is_ahead ? " " : "", is_ahead ? record->spelling : "");
    for (size_t i = 0; i < record->member_count; i++) {
        write_member(writer, &record->members[i]);
    }
    if (record->member_count == 0) {
        kr_write_line(writer, "    char unused; // an empty struct takes a byte in C++");
    }
    kr_write_format(writer, "}%s%s;\n", is_ahead ? "" : " ", is_ahead ? "" : record->spelling);
}

/* Where records point to each other, the program's order may have one before a part of it. */
static void write_after_parts(kr_writer *writer, kr_record *record, kr_map *written)
{
    if (!record || !record->is_complete || kr_map_get(written, record->spelling)) {
        return;
    }
    kr_map_set(writer->compiler, written, record->spelling, record);
    for (size_t i = 0; i < record->member_count; i++) {
        write_after_parts(writer, kr_innermost(record->members[i].type)->record, written);
    }
    write_record(writer, record);
}

void kr_opencl_write_records(kr_writer *writer, const kr_program *program)
{
    const char *gap = "\n";
    for (size_t i = 0; i < program->record_count; i++) {
        const kr_record *record = program->records[i];
        if (is_declared_ahead(record)) {
            kr_write_format(writer, "%stypedef %s %s %s;\n", gap, keyword_of(record),
                            record->spelling, record->spelling);
            gap = "";
        }
    }
    kr_map written = {0};
    for (size_t i = 0; i < program->record_count; i++) {
        write_after_parts(writer, program->records[i], &written);
    }
}
