/* Which of its buffers and variables a kernel may read, and which it may write. */
#ifndef KR_LANG_ACCESS_H
#define KR_LANG_ACCESS_H

#include "lang/tree/tree.h"

/* Sets `may_read` and `may_write` by what the program does. */
void kr_narrow_access(kr_compiler *compiler, const kr_program *program, kr_input *inputs,
                      size_t input_count);

#endif
