/* A CUDA source less its host code. */
#include "lang/outline/outline.h"

void kr_extract_device_code(kr_compiler *compiler, const kr_source *source, const kr_entry *entry,
                            kr_translation *translation)
{
    (void)entry;
    (void)translation;
    kr_refuse(compiler, (kr_place){source->path, 1, 1}, "a CUDA source");
}
