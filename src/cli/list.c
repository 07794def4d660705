/* kernelrace list */
#include "cli/list.h"

#include "cli/command.h"
#include "cli/console.h"
#include "report/grid.h"
#include "workloads/domain.h"

const char *kr_param_form(const kr_param *param, kr_arena *arena)
{
    static const char *const placeholders[] = {[KR_PARAM_SIZE] = "N",
                                               [KR_PARAM_REAL] = "X",
                                               [KR_PARAM_CHOICE] = "",
                                               [KR_PARAM_FILE] = "FILE"};
    kr_text form = {0};
    kr_text_format(&form, "%s=%s", param->name, placeholders[param->kind]);
    for (size_t i = 0; param->choices && param->choices[i]; i++) {
        kr_text_format(&form, "%s%s", i > 0 ? "|" : "", param->choices[i]);
    }
    return kr_text_finish(&form, arena);
}

const char *kr_param_help(const kr_param *param, kr_arena *arena)
{
    kr_text help = {0};
    kr_text_format(&help, "%s%s", param->tunable ? "launch shape: " : "", param->help);
    kr_text_format(&help, "%s", param->power_of_two ? "; a power of two" : "");
    if (param->worthwhile) {
        kr_text_format(&help, "; tuned over %s%s", param->worthwhile,
                       param->worthwhile_per_unit ? " for each compute unit" : "");
    }
    if (param->fallback) {
        kr_text_format(&help, " (%s)", param->fallback);
    }
    return kr_text_finish(&help, arena);
}

static void add_param(kr_grid *grid, const kr_param *param)
{
    const char *form = kr_arena_format(&grid->arena, "  %s", kr_param_form(param, &grid->arena));
    kr_grid_start_row(grid);
    kr_grid_add(grid, (kr_cell){.text = form, .left = true});
    kr_grid_add(grid, (kr_cell){.text = kr_param_help(param, &grid->arena), .left = true});
}

static void write_outputs(const char *const *names, kr_text *text)
{
    for (size_t i = 0; names && names[i]; i++) {
        kr_text_format(text, "%s%s%s", i == 0 ? "  --save " : "|", names[i],
                       names[i + 1] ? "" : "=FILE\n");
    }
}

kr_status kr_command_list(kr_invocation *call, kr_exit *code, kr_error *error)
{
    const kr_workload *const *workloads;
    KR_TRY(kr_named_workloads(call, &workloads, error));
    kr_text text = {0};
    for (; *workloads; workloads++) {
        const char *domain = kr_domain_name((*workloads)->domain);
        kr_paragraph(&text, 0, "%s%s%s: %s", (*workloads)->name, domain ? ", in " : "",
                     domain ? domain : "", (*workloads)->summary);
        kr_grid grid = {0};
        for (const kr_param *param = (*workloads)->params; param->name; param++) {
            add_param(&grid, param);
        }
        kr_grid_finish(&grid, false, &text);
        write_outputs((*workloads)->outputs, &text);
        kr_text_append(&text, "\n");
    }
    kr_text_append(
        &text,
        "Sizes take k M G and Ki Mi Gi. A list, such as n=2048,4096, sweeps.\n"
        "--save FILE keeps the main result, as .npy, .csv or, for a picture, .png.\n"
        "'run DOMAIN' races all the workloads in one domain, and 'run all' every workload.\n");
    *code = KR_EXIT_OK;
    return kr_print(&text, error);
}
