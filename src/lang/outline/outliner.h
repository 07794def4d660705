/* What the files of the outline share. */
#ifndef KR_LANG_OUTLINE_OUTLINER_H
#define KR_LANG_OUTLINE_OUTLINER_H

#include "lang/outline/outline.h"

static inline const char *kr_name_in_space(kr_compiler *compiler, const char *space,
                                           const char *name)
{
    return space[0] ? kr_arena_format(&compiler->arena, "%s::%s", space, name) : name;
}

/* outline.c. Mentions are of the declaration that was added last. */
kr_unit *kr_unit_of(kr_compiler *compiler, const kr_source *source, kr_tokens tokens);
kr_declaration *kr_add_declaration(kr_unit *unit, const kr_token *first, const char *space);
void kr_add_mention(kr_unit *unit, const char *name);
void kr_add_kernel(kr_unit *unit, const char *name);
void kr_check_output(kr_compiler *compiler, kr_place place);

/* c_outline.c */
void kr_outline_c(kr_unit *unit);

/* cpp_outline.c */
void kr_outline_cpp(kr_unit *unit);

/* reach.c */
typedef struct {
    const bool *is_reached;
    kr_map names; /* a key for each that those declarations use, but for members and locals */
} kr_reach;

kr_reach kr_reach_from(const kr_unit *unit, const char *const *kernels);

/* device_headers.c. The system headers that reached code needs. */
typedef struct {
    const char *first; /* the directives that go before the source */
    kr_map in_place;   /* a key for each of the source's own directives that stays */
    bool has_thrust;
} kr_device_headers;

kr_device_headers kr_choose_device_headers(const kr_unit *unit, const kr_reach *reach,
                                           kr_tokens written);

#endif
