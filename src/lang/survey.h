/* What a kernel asks of its host and of its device. */
#ifndef KR_LANG_SURVEY_H
#define KR_LANG_SURVEY_H

#include "lang/tree/tree.h"

typedef struct {
    unsigned uses;
    kr_place first_double; /* their paths are NULL when there is none */
    kr_place first_long;
} kr_survey;

kr_survey kr_survey_program(const kr_program *program);
bool kr_has_loops(const kr_program *program);

bool kr_is_local_argument(const kr_symbol *parameter);

/* All group memory, with the entry's sizes, of a program before lowering or after it. */
uint64_t kr_group_bytes(const kr_compiler *compiler, const kr_program *program,
                        const kr_entry *entry);

/* Fills in the parameters, the size of the scalars' block and that of group memory. A port's are
 * checked against the target. */
void kr_lay_out_parameters(kr_compiler *compiler, const kr_program *program, const kr_entry *entry,
                           kr_translation *translation);

#endif
