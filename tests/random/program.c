/* A program's types and names, and its text in each spelling. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "random/generator.h"

int draw(generator *g, int limit)
{
    return (int)kr_random_below(&g->random, (uint64_t)limit);
}

bool one_in(generator *g, int count)
{
    return draw(g, count) == 0;
}

const char *draw_word(generator *g, const char *words)
{
    int count = 1;
    for (const char *blank = strchr(words, ' '); blank; blank = strchr(blank + 1, ' ')) {
        count++;
    }
    for (int skipped = draw(g, count); skipped > 0; skipped--) {
        words += strcspn(words, " ") + 1;
    }
    return kr_arena_copy(g->arena, words, strcspn(words, " "));
}

/* Every third name is free in the source's language, and taken in a target's. */
const char *new_name(generator *g)
{
    static const char *const taken[] = {
        "input",
        EITHER("class", "local"),
        "filter",
        "out",
        EITHER("new", "global"),
        "sample",
        "vec3",
        EITHER("this", "kernel"),
        "buffer",
        "shared",
        EITHER("threadIdx", "constant"),
        "in",
        "gl_Position",
        EITHER("template", "read_only"),
        "uniform",
        "texture",
        EITHER("namespace", "barrier"),
        "two__bars",
        "layout",
        EITHER("blockDim", "get_local_id"),
        "precise",
        "output",
        EITHER("operator", "uchar"),
        "mat4",
        "common",
        EITHER("delete", "image2d_t"),
        "discard",
        "flat",
        EITHER("and", "int8"),
        "floatBitsToInt",
    };
    size_t count = g->name_count++;
    return count % 3 == 0 && count / 3 < KR_COUNT(taken)
               ? taken[(g->keyword_offset + count / 3) % KR_COUNT(taken)]
               : TEXT("v%zu", count);
}

void line(generator *g, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0) {
        abort();
    }
    va_end(arguments);
    kr_text_repeat(&g->text, ' ', 4 * (size_t)g->indent);
    kr_text_format(&g->text, "%s\n", text);
    free(text);
}

static void define_record(generator *g, int which)
{
    record *defined = &g->records[which];
    defined->name = which == BUFFER_RECORD ? "stored" : "scratch";
    int special = draw(g, MOST_MEMBERS);
    const char *list = "";
    for (int i = 0; i < MOST_MEMBERS; i++) {
        member *field = &defined->members[i];
        field->name = new_name(g);
        field->type =
            (type){SCALAR, which == BUFFER_RECORD ? draw_integer_type(g) : draw_scalar_type(g), 0};
        if (i == special) {
            field->type =
                which == BUFFER_RECORD ? g->vector_types[0] : (type){RECORD, VOID, BUFFER_RECORD};
        } else if (one_in(g, 4)) {
            field->length = one_in(g, 2) ? ROW_LENGTH : 3;
        }
        list = TEXT("%s %s %s%s;", list, type_name(g, field->type), field->name,
                    field->length ? TEXT("[%d]", field->length) : "");
    }
    line(g, "typedef struct {%s } %s;", list, defined->name);
}

static void define_types(generator *g)
{
    g->row_types[GLOBAL] = draw_integer_type(g);
    for (space in = PRIVATE; in < GLOBAL; in++) {
        g->row_types[in] = g->is_cpp && one_in(g, 2) ? g->row_types[GLOBAL] : draw_scalar_type(g);
    }
    /* The first vector is in a buffer, so it is one that both languages lay out alike. */
    g->vector_types[0] = (type){VECTOR, CHAR + draw(g, UINT - CHAR + 1), 0};
    g->vector_types[0].width = one_in(g, 2) ? 2 : 4;
    g->vector_types[1] = (type){VECTOR, one_in(g, 3) ? FLOAT : draw_integer_type(g), 0};
    g->vector_types[1].width = one_in(g, 2) ? 3 : 6 - g->vector_types[0].width;

    line(g, EITHER("#pragma OPENCL EXTENSION cl_khr_fp64 : enable", ""));
    line(g, "typedef enum { SOLID = -4, LIQUID, GAS = 1, PLASMA = GAS + 2 } phase;");
    define_record(g, BUFFER_RECORD);
    define_record(g, PRIVATE_RECORD);
    line(g,
         EITHER("constant", "__constant__") " short primes[8] = {2, -3, 257, -32749, 11, 8191};");
}

program generate_program(uint64_t seed, bool is_cpp, kr_arena *arena)
{
    generator *g = kr_arena_allocate(arena, 1, sizeof *g);
    g->random = kr_random_start(seed, is_cpp);
    g->arena = arena;
    g->is_cpp = is_cpp;
    g->keyword_offset = (size_t)draw(g, 1000);
    define_types(g);
    define_helpers(g);
    define_kernel(g);

    program code = {.marked_text = kr_text_finish(&g->text, arena), .is_cpp = is_cpp};
    for (const char *next = code.marked_text; *next; next++) {
        code.part_count += *next == *PART_START;
    }
    code.left_out = kr_arena_allocate(arena, code.part_count, sizeof *code.left_out);
    return code;
}

/* Marks nest. Text is hidden from the mark that hides it to the end of that mark's stretch. */
const char *print_program(const program *code, spelling language, kr_arena *arena)
{
    static const char marks[] = EITHER("", "");
    kr_text text = {0};
    size_t part = 0;
    size_t depth = 0;
    size_t hidden_at = 0;
    for (const char *next = code->marked_text; *next; next++) {
        bool closes = *next == marks[1] || *next == marks[2] || *next == *PART_END;
        bool opens = *next == marks[0] || *next == marks[1] || *next == *PART_START;
        if (closes) {
            hidden_at = hidden_at == depth ? 0 : hidden_at;
            depth--;
        }
        if (opens) {
            bool hides = *next == *PART_START ? code->left_out[part++] : *next != marks[language];
            depth++;
            hidden_at = hidden_at == 0 && hides ? depth : hidden_at;
        }
        if (!opens && !closes && hidden_at == 0) {
            kr_text_append_bytes(&text, next, 1);
        }
    }
    return kr_text_finish(&text, arena);
}
