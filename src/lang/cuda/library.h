/* What a CUDA source may name without declaring it, said in the tree's terms. The parser asks here
 * when the source itself has no such name, or no overload that fits. Each function gives NULL for a
 * name that it does not know, and refuses by name one that CUDA has and no port can say. */
#ifndef KR_LANG_CUDA_LIBRARY_H
#define KR_LANG_CUDA_LIBRARY_H

#include "lang/tree/tree.h"

/* float4, dim3, size_t, uint32_t and their kin, with CUDA's layout. Those that OpenCL lays out
 * alike are vectors of the tree; the rest, float3 among them, are records. */
const kr_type *kr_cuda_type(kr_compiler *compiler, const char *name, kr_place place);

/* cudaExtent and its kin. Where only a layout is wanted, also those whose functions no port has,
 * such as curandState. It refuses nothing. */
const kr_type *kr_cuda_struct(kr_compiler *compiler, const char *name, bool wants_layout,
                              kr_place place);

/* threadIdx and its kin, and warpSize. `member` is the name after a dot, or NULL for the whole. */
kr_expr *kr_cuda_value(kr_compiler *compiler, const char *name, const char *member, kr_place place);

/* sqrtf, make_float4, atomicAdd, __syncthreads and the rest. The arguments are not yet converted.
 */
bool kr_cuda_has_function(const char *name);
kr_expr *kr_cuda_call(kr_compiler *compiler, const char *name, kr_expr *const *arguments,
                      size_t count, kr_place place);

/* The directives that are read before a CUDA source: the macros of the C and CUDA headers. */
const char *kr_cuda_predefined(kr_arena *arena);

/* What a port reads in the place of a system header such as cooperative_groups.h, or NULL. */
const char *kr_cuda_header(const char *name);

#endif
