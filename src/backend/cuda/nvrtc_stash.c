/* NVRTC's results, kept for the workers that build the same text later. NVRTC's own cache
 * cannot be trusted. */
#include "backend/cuda/nvrtc.h"
#include "base/stash.h"
#include "base/words.h"

/* A value is this, the image, and then as strings the PTX and each symbol. */
typedef struct {
    alignas(max_align_t) uint64_t image_bytes;
    uint64_t launches_kernels;
} heading;

/* All that kr_nvrtc_compile looks at. */
static kr_text key_of(const kr_nvrtc *nvrtc, const kr_source *source,
                      const kr_translation *translation, kr_math math)
{
    kr_text key = {0};
    kr_text_format(&key, "NVRTC %d %d %d %d %d %zu %zu\n", nvrtc->version, nvrtc->fit.output,
                   nvrtc->fit.architecture, math, translation->is_port,
                   source->include_folder_count, kr_list_length(translation->symbols));
    kr_text_append_strings(&key, source->include_folders, source->include_folder_count);
    kr_text_append_strings(&key, translation->symbols, kr_list_length(translation->symbols));
    kr_text_append_strings(&key, &translation->text, 1);
    return key;
}

static void add(int stash, const kr_text *key, const kr_nvrtc_result *result)
{
    const heading head = {result->image_bytes, result->launches_kernels};
    kr_text value = {0};
    kr_text_append_bytes(&value, &head, sizeof head);
    kr_text_append_bytes(&value, result->image, result->image_bytes);
    kr_text_append_strings(&value, &result->ptx, 1);
    kr_text_append_strings(&value, result->symbols, kr_list_length(result->symbols));
    kr_stash_add(stash, key, value.data, value.length);
    kr_text_free(&value);
}

static kr_nvrtc_result result_in(const char *value, size_t symbol_count, kr_arena *arena)
{
    heading head;
    memcpy(&head, value, sizeof head);
    const char *ptx = value + sizeof head + head.image_bytes;
    const char **symbols = kr_arena_allocate(arena, symbol_count + 1, sizeof *symbols);
    const char *string = ptx;
    for (size_t i = 0; i < symbol_count; i++) {
        symbols[i] = string += strlen(string) + 1;
    }
    return (kr_nvrtc_result){value + sizeof head, head.image_bytes, head.launches_kernels, ptx,
                             symbols};
}

kr_status kr_nvrtc_compile_once(const kr_nvrtc *nvrtc, const kr_build *order, kr_math math,
                                kr_arena *arena, kr_nvrtc_result *result, kr_error *error)
{
    const kr_source *source = order->source;
    const kr_translation *translation = order->translation;
    if (order->stash == KR_NO_STASH) {
        return kr_nvrtc_compile(nvrtc, source, translation, math, arena, result, error);
    }
    kr_text key = key_of(nvrtc, source, translation, math);
    const char *value = kr_stash_find(order->stash, &key, arena, &(size_t){0});
    kr_status status = KR_OK;
    if (value) {
        *result = result_in(value, kr_list_length(translation->symbols), arena);
    } else {
        status = kr_nvrtc_compile(nvrtc, source, translation, math, arena, result, error);
    }
    if (!value && status == KR_OK) {
        add(order->stash, &key, result);
    }
    kr_text_free(&key);
    return status;
}
