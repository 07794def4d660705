/* The kernel compiler: OpenCL C in; CUDA C, OpenGL's GLSL or Vulkan's GLSL out.
 *
 * It is right or it refuses. KR_BAD_INPUT means that the source is at fault, KR_UNSUPPORTED that it
 * is valid but cannot be said for this target. Either message starts "FILE:LINE:COLUMN: ".
 * Everything that comes back lives in the caller's arena. */
#ifndef KR_LANG_LANG_H
#define KR_LANG_LANG_H

#include "base/arena.h"
#include "base/error.h"

enum {
    KR_MAX_SOURCE_BYTES = 8 << 20 /* of one file */
};

typedef enum {
    KR_LANGUAGE_OPENCL,
    KR_LANGUAGE_CUDA,
    KR_LANGUAGE_GLSL,
    KR_LANGUAGE_VULKAN,
} kr_language;

typedef struct {
    const char *path; /* for messages, and where #include "..." looks first */
    const char *text;
    size_t size_bytes;
    const char *const *defines; /* each NAME or NAME=VALUE */
    size_t define_count;
    const char *const *include_folders;
    size_t include_folder_count;
} kr_source;

/* What a target can do. */
typedef struct {
    kr_language language;
    bool has_double;
    bool has_int64;
    bool has_unroll_attribute; /* GLSL's [[unroll]] */
    uint32_t max_buffers;      /* for one kernel; 0 is no limit */
    uint32_t max_scalar_bytes; /* GLSL's argument block; 0 is no limit */
} kr_target;

/* Which kernel is wanted, and how it will be launched. */
typedef struct {
    const char *name;
    uint32_t local_size[3]; /* all 0 when unknown: the port then leaves it to its reader */

    /* The grid is issued in parts. After its own scalars the kernel takes six more of type uint:
     * the first group of this part in x, y and z, then the whole grid's groups in x, y and z. */
    bool split_grid;

    /* GLSL only, for drivers that end loops early without saying so. After its own buffers the
     * kernel takes one of two uints. The host sets them to {0, KR_LOOP_PROBE_TURNS}; the kernel
     * makes the first non-zero if a loop was cut. */
    bool watch_loops;
} kr_entry;

enum {
    KR_LOOP_PROBE_TURNS = 3,
    KR_SPLIT_GRID_SCALARS = 6
};

/* CUDA takes the parameters in order. GLSL takes buffers as std430 storage blocks with bindings 0,
 * 1, ... in order, and scalars in one block: a std140 uniform block at binding 0 for OpenGL, push
 * constants for Vulkan. */
typedef struct {
    const char *name;
    bool is_buffer;
    uint32_t size_bytes;   /* of a scalar, or of a buffer's element */
    uint32_t offset_bytes; /* of a scalar in GLSL's block */
} kr_parameter;

/* What the kernel and the functions it calls use. The float operations are single precision. */
enum {
    KR_USES_LOOPS = 1 << 0,
    KR_USES_DOUBLE = 1 << 1,
    KR_USES_FLOAT_DIVIDE = 1 << 2,
    KR_USES_FLOAT_ROOT = 1 << 3, /* a square root or its reciprocal, in any form */
};

typedef struct {
    const char *text;
    const char *entry; /* the function to launch; "main" in GLSL */

    /* False only for a source on its own API that the front end could not follow. Its text is then
     * still good, and the fields below are empty. */
    bool analysed;
    const kr_parameter *parameters; /* with those of split_grid, then that of watch_loops, last */
    size_t parameter_count;
    uint32_t scalar_bytes; /* of GLSL's block */
    uint64_t local_bytes;  /* of __local variables, as the target holds them */
    unsigned uses;
    const char *const *notes; /* emulations that cost speed, and dropped hints */
    size_t note_count;
} kr_translation;

/* Translates one kernel and what it reaches. For the source's own language the text is the source
 * as written, to be built with the same defines and include folders. */
kr_status kr_translate(const kr_source *source, const kr_entry *entry, const kr_target *target,
                       kr_arena *arena, kr_translation *translation, kr_error *error);

/* The names of the source's kernels, in order, ending in NULL. */
kr_status kr_list_kernels(const kr_source *source, kr_arena *arena, const char *const **names,
                          kr_error *error);

#endif
