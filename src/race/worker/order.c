/* After the plan and the number of sources comes each kr_source as it is, and then what it points
 * to, in the order of its fields; and then each kernel's kr_substitute likewise. */
#include "race/worker/order.h"

#include <inttypes.h>
#include <string.h>

void kr_order_write(const kr_plan *plan, const kr_source *sources, size_t source_count,
                    uint32_t cuda_architecture, const kr_substitute *substitutes, kr_text *bytes)
{
    kr_text_append_bytes(bytes, plan, sizeof *plan);
    kr_text_append_bytes(bytes, &source_count, sizeof source_count);
    for (const kr_source *source = sources; source < sources + source_count; source++) {
        kr_source head = *source;
        head.define_count += plan->define_count;
        head.cuda_architecture = cuda_architecture;
        kr_text_append_bytes(bytes, &head, sizeof head);
        kr_text_append_strings(bytes, &source->path, 1);
        kr_text_append_bytes(bytes, source->text, source->size_bytes);
        kr_text_append_strings(bytes, source->defines, source->define_count);
        for (size_t i = 0; i < plan->define_count; i++) {
            kr_text_append_strings(bytes, &(const char *){plan->defines[i]}, 1);
        }
        kr_text_append_strings(bytes, source->include_folders, source->include_folder_count);
        kr_text_append_strings(bytes, source->filled_variables, source->filled_variable_count);
    }
    for (size_t k = 0; k < plan->kernel_count; k++) {
        const kr_substitute substitute = substitutes ? substitutes[k] : (kr_substitute){0};
        kr_text_append_bytes(bytes, &substitute, sizeof substitute);
        kr_text_append_strings(bytes, &substitute.port, substitute.port != NULL);
        kr_text_append_strings(bytes, &substitute.loan.ptx, substitute.loan.ptx != NULL);
        kr_text_append_strings(bytes, &substitute.loan.entry, substitute.loan.ptx != NULL);
    }
}

static const char *take(const char **bytes, size_t size_bytes)
{
    *bytes += size_bytes;
    return *bytes - size_bytes;
}

/* The list has room for one more. */
static const char **read_strings(const char **bytes, size_t count, kr_arena *arena)
{
    const char **strings = kr_arena_allocate(arena, count + 1, sizeof *strings);
    for (size_t i = 0; i < count; i++) {
        strings[i] = kr_arena_format(arena, "%s", take(bytes, strlen(*bytes) + 1));
    }
    return strings;
}

void kr_order_read(const char *bytes, kr_arena *arena, kr_order *order)
{
    size_t count;
    memcpy(&order->plan, take(&bytes, sizeof order->plan), sizeof order->plan);
    memcpy(&count, take(&bytes, sizeof count), sizeof count);
    for (kr_source *source = order->sources; source < order->sources + count; source++) {
        memcpy(source, take(&bytes, sizeof *source), sizeof *source);
        source->path = *read_strings(&bytes, 1, arena);
        source->text = kr_arena_copy(arena, take(&bytes, source->size_bytes), source->size_bytes);
        const char **defines = read_strings(&bytes, source->define_count, arena);
        if (kr_plan_times_builds(&order->plan)) {
            defines[source->define_count++] = order->salt;
        }
        source->defines = defines;
        source->include_folders = read_strings(&bytes, source->include_folder_count, arena);
        source->filled_variables = read_strings(&bytes, source->filled_variable_count, arena);
    }
    for (size_t k = 0; k < order->plan.kernel_count; k++) {
        kr_substitute *substitute = &order->substitutes[k];
        memcpy(substitute, take(&bytes, sizeof *substitute), sizeof *substitute);
        substitute->port = *read_strings(&bytes, substitute->port != NULL, arena);
        substitute->loan.ptx = *read_strings(&bytes, substitute->loan.ptx != NULL, arena);
        substitute->loan.entry = *read_strings(&bytes, substitute->loan.ptx != NULL, arena);
    }
    kr_order_set_salt(order, 0);
}

void kr_order_set_salt(kr_order *order, uint32_t salt)
{
    kr_format(order->salt, sizeof order->salt, "SALT=%" PRIu32 "u", salt);
}
