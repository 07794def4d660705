/* Making PTX from a kernel's heading, and reading it back. A kernel's traits travel in its body, as
 * pragmas and as the names of its instructions, so they go wherever the PTX is lent. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "machine.h"

#define NAME "%63[A-Za-z0-9_]"

enum {
    NVRTC_REGISTERS = 32,
    OPENCL_REGISTERS = 40
};

static bool is_opencl(const compiler *options)
{
    return strcmp(options->name, "opencl") == 0;
}

void ptx_mangle(const char *name, char mangled[MOST_NAME_BYTES])
{
    snprintf(mangled, MOST_NAME_BYTES, "_Z%zu%.40s", strlen(name) % MOST_NAME_BYTES, name);
}

/* Gives the end of the list, which starts after its bracket. */
static const char *write_parameters(FILE *ptx, const compiler *options, const char *name,
                                    const char *list)
{
    for (int i = 0; *list != ')' && strncmp(list, "void)", strlen("void)")) != 0; i++) {
        list += *list == ',';
        size_t length = strcspn(list, ",)");
        bool is_buffer = memchr(list, '*', length) ||
                         memmem(list, length, "image2d_t", strlen("image2d_t")) ||
                         memmem(list, length, "sampler_t", strlen("sampler_t"));
        const char *type = !is_buffer           ? ".u32"
                           : is_opencl(options) ? ".u64 .ptr .global .align 4"
                                                : ".u64";
        fprintf(ptx, "%s\n\t.param %s %s_param_%d", i > 0 ? "," : "", type, name, i);
        list += length;
    }
    return list;
}

/* Each `const int name = VALUE;`, where the value is a number or a macro for one. */
static void write_constants(FILE *ptx, const char *source, const char *body)
{
    while ((body = strstr(body + 1, "const int "))) {
        char name[MOST_NAME_BYTES];
        char value[MOST_NAME_BYTES];
        char define[2 * MOST_NAME_BYTES];
        if (sscanf(body, "const int " NAME " = " NAME, name, value) == 2) {
            size_t length = (size_t)snprintf(define, sizeof define, "#define %s ", value);
            const char *macro = strstr(source, define);
            fprintf(ptx, "\t.pragma \"%s=%ld\";\n", name,
                    strtol(macro ? macro + length : value, NULL, 10));
        }
    }
}

static void write_kernel(FILE *ptx, const compiler *options, const char *source, const char *mark)
{
    static const char c_linkage[] = "extern \"C\" ";
    const char *heading = strstr(mark, "void");
    char name[MOST_NAME_BYTES];
    char entry[MOST_NAME_BYTES];
    sscanf(heading, "void " NAME, name);
    if (is_opencl(options) || strstr(source, c_linkage)) {
        memcpy(entry, name, sizeof entry);
    } else {
        ptx_mangle(name, entry);
    }
    fprintf(ptx, "\n.visible .entry %s(", entry);
    const char *body = write_parameters(ptx, options, entry, strchr(heading, '(') + 1);
    fprintf(ptx, "\n)\n{\n\t.pragma \"compiler=%s\";\n\t.pragma \"kernel=%s\";\n", options->name,
            name);
    write_constants(ptx, source, body);
    if (is_opencl(options)) {
        fprintf(ptx, "\tmov.b32 %%r1, %%envreg0;\n");
    }
    if (strstr(source, "sqrt")) {
        const char *flush = options->flushes ? ".ftz" : "";
        fprintf(ptx, "\tsqrt.%s%s.f32 %%f1, %%f0;\n\tdiv.%s%s.f32 %%f2, %%f0, %%f1;\n",
                options->roots_exactly ? "rn" : "approx", flush,
                options->divides_exactly ? "rn" : "full", flush);
    }
    fprintf(ptx, "\tret;\n}\n");
}

char *ptx_compile(const compiler *options, const char *source)
{
    const char *word = is_opencl(options) ? "__kernel " : "__global__ ";
    char *text;
    size_t size_bytes;
    FILE *ptx = open_memstream(&text, &size_bytes);
    fprintf(ptx, ".version 8.0\n.target sm_75\n.address_size 64\n");
    for (const char *mark = strstr(source, word); mark; mark = strstr(mark + 1, word)) {
        write_kernel(ptx, options, source, mark);
    }
    fclose(ptx);
    module loaded;
    ptx_load(text, "none", &loaded);
    host_spend(fate_of(loaded.kernels[0].traits).compile_seconds);
    return text;
}

static void read_line(const char *line, kernel *read)
{
    char trait[MOST_NAME_BYTES];
    read->reads_environment |= strstr(line, "%envreg") != NULL;
    if (strstr(line, ".param") && read->parameter_count < MOST_PARAMETERS) {
        read->parameters[read->parameter_count].is_buffer = strstr(line, ".u64");
        read->parameters[read->parameter_count++].is_marked = strstr(line, ".ptr .global");
    } else if (sscanf(line, " .pragma \"%63[^\"]", trait) == 1 ||
               (sscanf(line, " %63s", trait) == 1 && isalpha((unsigned char)trait[0]))) {
        size_t length = strlen(read->traits);
        snprintf(read->traits + length, sizeof read->traits - length, "%s ", trait);
    }
    read->registers = strstr(read->traits, "compiler=nvrtc") ? NVRTC_REGISTERS : OPENCL_REGISTERS;
}

bool ptx_load(const char *ptx, const char *runtime, module *loaded)
{
    char *copy = strdup(ptx);
    kernel *latest = NULL;
    *loaded = (module){0};
    for (char *rest = copy, *line; (line = strsep(&rest, "\n"));) {
        const char *entry = strstr(line, ".entry");
        if (entry && loaded->count < MOST_KERNELS) {
            latest = &loaded->kernels[loaded->count++];
            sscanf(entry, ".entry " NAME, latest->name);
            snprintf(latest->traits, sizeof latest->traits, " runtime=%s ", runtime);
        } else if (latest) {
            read_line(line, latest);
        }
    }
    free(copy);
    return !fate_of(loaded->kernels[0].traits).is_rejected;
}

kernel *ptx_find(module *loaded, const char *name)
{
    for (size_t i = 0; i < loaded->count; i++) {
        if (strcmp(loaded->kernels[i].name, name) == 0) {
            return &loaded->kernels[i];
        }
    }
    return NULL;
}
