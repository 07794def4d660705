#include "backend/calling.h"

#include <link.h>
#include <string.h>

enum {
    LONGEST_NAME = 96
};

static kr_call_note own_note;
kr_call_note *kr_call_in_progress = &own_note;

/* The program comes first among the loaded objects. */
static int take_first(struct dl_phdr_info *object, size_t size_bytes, void *program)
{
    (void)size_bytes;
    *(struct dl_phdr_info *)program = (struct dl_phdr_info){.dlpi_addr = object->dlpi_addr,
                                                            .dlpi_phdr = object->dlpi_phdr,
                                                            .dlpi_phnum = object->dlpi_phnum};
    return 1;
}

static struct dl_phdr_info this_program(void)
{
    struct dl_phdr_info program = {0};
    dl_iterate_phdr(take_first, &program);
    return program;
}

void kr_call_note_adopt(kr_call_note *note)
{
    *note = (kr_call_note){.base = this_program().dlpi_addr};
    kr_call_in_progress = note;
}

const char *kr_call_note_read(const kr_call_note *note)
{
    const struct dl_phdr_info program = this_program();
    uintptr_t place = (uintptr_t)note->name - (note == &own_note ? program.dlpi_addr : note->base);
    for (size_t i = 0; note->name && i < program.dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &program.dlpi_phdr[i];
        uintptr_t offset_bytes = place - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && (segment->p_flags & (PF_R | PF_W)) == PF_R &&
            offset_bytes < segment->p_filesz) {
            /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
            const char *name = (const char *)(program.dlpi_addr + place);
            size_t room_bytes = kr_min(segment->p_filesz - offset_bytes, LONGEST_NAME);
            return strnlen(name, room_bytes) < room_bytes ? name : NULL;
        }
    }
    return NULL;
}
