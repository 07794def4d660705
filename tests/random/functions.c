/* Helpers, the calls to them, and the kernel. */
#include "random/generator.h"

enum {
    HELPER_COUNT = 3,
    MOST_CALL_COST = 600 /* Mesa's CPU drivers cut an item's loops after 65,535 turns in all */
};

static void start_function(generator *g, const helper *function)
{
    g->function = function;
    g->object_count = 0;
    g->repeats = 1;
    g->cost = 0;
    add_object(g, (object){"primes[#8]", {SCALAR, SHORT, 0}, CONSTANT, .read_only = true});
}

static const char *declare_parameter(generator *g, parameter taken)
{
    const char *name = new_name(g);
    object added = {name, taken.type, taken.space, .storage = CALLERS_STORAGE};
    const char *text = TEXT("%s &%s", type_name(g, taken.type), name);
    if (taken.passing == BY_VALUE) {
        added.storage = new_storage(g);
        text = TEXT("%s %s", type_name(g, taken.type), name);
    } else if (taken.passing == BY_POINTER) {
        added.pointer = taken.type.form == SCALAR ? name : NULL;
        added.pattern = taken.type.form == SCALAR ? name : TEXT("(*%s)", name);
        text = TEXT("%s%s", pointer_type_name(g, taken.type, taken.space), name);
    }
    add_object(g, added);
    return text;
}

static void define_helper(generator *g, helper *defined, int statement_count)
{
    start_function(g, defined);
    const char *list = "";
    for (size_t i = 0; i < defined->parameter_count; i++) {
        list =
            TEXT("%s%s%s", list, i > 0 ? ", " : "", declare_parameter(g, defined->parameters[i]));
    }
    if (defined->is_template) {
        line(g, "template <int N, typename T>");
        add_object(g, (object){"N", {SCALAR, INT, 0}, .read_only = true, .counter_bits = 2});
    }
    line(g, EITHER("", "__device__ ") "%s %s(%s)", scalars[defined->result].name, defined->name,
         list);
    line(g, "{");
    g->indent++;
    line(g, "%s sum = %d;", scalars[ULONG].name, draw(g, 100));
    size_t first = g->object_count;
    statements(g, statement_count, 1);
    observe_objects(g, first);
    return_statement(g);
    g->indent--;
    line(g, "}");
    defined->cost += g->cost;
}

/* In CUDA, a pointer or reference may be given any space, and another at the next call. */
static parameter draw_parameter(generator *g)
{
    space in = draw(g, GLOBAL + 1);
    type row = {SCALAR, g->row_types[in], 0};
    type record = {RECORD, VOID, in == GLOBAL ? BUFFER_RECORD : draw(g, RECORD_COUNT)};
    switch (draw(g, g->is_cpp ? 10 : 7)) {
    case 0:
        return (parameter){BY_VALUE, {SCALAR, draw_scalar_type(g), 0}, PRIVATE};
    case 1:
        return (parameter){BY_VALUE, one_in(g, 2) ? record : g->vector_types[draw(g, 2)], PRIVATE};
    case 2:
        return (parameter){BY_POINTER, record,
                           g->is_cpp      ? ANY_SPACE
                           : in == GLOBAL ? GLOBAL
                                          : PRIVATE};
    case 7:
    case 8:
    case 9:
        return (parameter){BY_REFERENCE, one_in(g, 4) ? record : row, ANY_SPACE};
    default:
        return (parameter){BY_POINTER, row, g->is_cpp ? ANY_SPACE : in};
    }
}

static void define_plain_helper(generator *g)
{
    helper defined = {.name = new_name(g)};
    defined.result = one_in(g, 4) ? VOID : draw_scalar_type(g);
    defined.parameter_count = 2 + draw(g, MOST_PARAMETERS - 1);
    defined.parameters[0] = (parameter){BY_VALUE, {SCALAR, draw_integer_type(g), 0}, PRIVATE};
    for (size_t i = 1; i < defined.parameter_count; i++) {
        defined.parameters[i] = draw_parameter(g);
    }
    define_helper(g, &defined, 3);
    g->helpers[g->helper_count++] = defined;
}

/* Any argument finds one of these exactly or by promotion, and so shows the type that it has. */
static void define_overloads(generator *g)
{
    helper defined = {
        .name = new_name(g), .result = INT, .parameter_count = 1, .is_overloaded = true};
    for (scalar taken = BOOL; taken <= DOUBLE; taken++) {
        if (taken >= INT || one_in(g, 2)) {
            defined.parameters[0] = (parameter){BY_VALUE, {SCALAR, taken, 0}, PRIVATE};
            define_helper(g, &defined, 0);
        }
    }
    g->helpers[g->helper_count++] = defined;
}

static void define_template(generator *g)
{
    type generic = {SCALAR, GENERIC, 0};
    helper defined = {
        .name = new_name(g), .result = GENERIC, .parameter_count = 2, .is_template = true};
    defined.parameters[0] = (parameter){BY_VALUE, generic, PRIVATE};
    defined.parameters[1] =
        (parameter){one_in(g, 2) ? BY_POINTER : BY_REFERENCE, generic, ANY_SPACE};
    define_helper(g, &defined, 3);
    g->helpers[g->helper_count++] = defined;
}

static void define_as_part(generator *g, void (*define)(generator *))
{
    kr_text_append(&g->text, PART_START "\n");
    define(g);
    kr_text_append(&g->text, PART_END);
}

void define_helpers(generator *g)
{
    for (space in = PRIVATE; in <= GLOBAL; in++) {
        const char *pointer = pointer_type_name(g, (type){SCALAR, g->row_types[in], 0}, in);
        line(g,
             PART_START EITHER("",
                               "__device__ ") "%sadvance%d(%sp, int n) { return p + n; }" PART_END,
             pointer, in, pointer);
    }
    if (g->is_cpp) {
        define_vector_operators(g);
        define_as_part(g, define_overloads);
        define_as_part(g, define_template);
    }
    for (int i = 0; i < HELPER_COUNT - g->is_cpp; i++) {
        define_as_part(g, define_plain_helper);
    }
}

typedef struct {
    uint64_t read_outside; /* by what is unsequenced with the call */
    uint64_t storage;      /* that the helper may write */
} loans;

/* The body runs after the arguments, so it may write what they read, and they may overlap. */
static const object *lend(generator *g, wish wanted, loans *lent)
{
    uint64_t read = g->accesses.read;
    g->accesses.read = lent->read_outside;
    const object *found = find_object(g, wanted);
    g->accesses.read |= read;
    lent->storage |= found ? found->storage : 0;
    return found;
}

/* NULL when nothing in scope will do. */
static const char *argument(generator *g, const helper *called, parameter taken, int depth,
                            loans *lent)
{
    if (called->is_overloaded) {
        term value = expression(g, depth);
        return at_level(g, is_real(value.type) ? storable(g, value, value.type) : value,
                        ASSIGNMENT);
    }
    if (taken.passing == BY_VALUE && taken.type.form == SCALAR) {
        term value = storable(g, expression(g, depth), taken.type.scalar);
        return at_level(g, called->is_template ? cast(g, value, taken.type.scalar) : value,
                        ASSIGNMENT);
    }
    if (taken.passing == BY_VALUE) {
        const object *found = find_object(g, (wish){&taken.type, .space = ANY_SPACE});
        return found ? place(g, found, depth) : NULL;
    }
    bool as_row = taken.passing == BY_POINTER && taken.type.form == SCALAR;
    const object *found = lend(
        g, (wish){&taken.type, .to_write = true, .as_row = as_row, .space = taken.space}, lent);
    if (!found) {
        return NULL;
    }
    return as_row ? pointer_into(g, found, depth)
                  : TEXT("%s%s", taken.passing == BY_POINTER ? "&" : "", place(g, found, depth));
}

bool call(generator *g, int depth, bool needs_result, term *result)
{
    const helper *called = g->helper_count > 0 ? &g->helpers[draw(g, (int)g->helper_count)] : NULL;
    if (!called || (needs_result && called->result == VOID) ||
        g->repeats * called->cost > MOST_CALL_COST) {
        return false;
    }
    scalar instance = g->row_types[one_in(g, 2) ? GLOBAL : GROUP];
    instance = instance >= CHAR && instance <= ULONG ? instance : INT;

    const char *arguments[MOST_PARAMETERS] = {0};
    loans lent = {.read_outside = g->accesses.read};
    for (size_t i = 0; i < called->parameter_count; i++) {
        parameter taken = called->parameters[i];
        taken.type.scalar = taken.type.scalar == GENERIC ? instance : taken.type.scalar;
        arguments[i] = argument(g, called, taken, depth, &lent);
        if (!arguments[i]) {
            return false;
        }
    }
    g->accesses.written |= lent.storage;
    g->cost += g->repeats * called->cost;

    const char *text = called->name;
    if (called->is_template) {
        const char *named = one_in(g, 2) ? TEXT(", %s", scalars[instance].name) : "";
        text = TEXT("%s<%d%s>", text, draw(g, 4), named);
    }
    for (size_t i = 0; i < called->parameter_count; i++) {
        text = TEXT("%s%s%s", text, i > 0 ? ", " : "(", arguments[i]);
    }
    *result = whole(TEXT("%s)", text), POSTFIX, called->is_template ? instance : called->result);
    return true;
}

/* Each item has rows of its own. The group shares only `exchange`, which is written once. */
static void declare_rows(generator *g)
{
    type group_row = {SCALAR, g->row_types[GROUP], 0};
    type global_row = {SCALAR, g->row_types[GLOBAL], 0};
    line(g, EITHER("local", "__shared__") " int exchange[%d];", GROUP_ITEMS);
    line(g, EITHER("local", "__shared__") " %s tile[%d][%d];", type_name(g, group_row), GROUP_ITEMS,
         ROW_LENGTH);
    line(g, "int item = " EITHER("get_global_id(0)", "blockIdx.x * blockDim.x + threadIdx.x") ";");
    line(g, "int slot = " EITHER("get_local_id(0)", "threadIdx.x") ";");
    line(g, "%s sum = item;", scalars[ULONG].name);
    line(g, "inputs += item * %d;", ROW_LENGTH);
    line(g, "%srow = &cells[item * %d];", pointer_type_name(g, global_row, GLOBAL), ROW_LENGTH);
    line(g, "exchange[slot] = inputs[0];");
    line(g, EITHER("barrier(CLK_LOCAL_MEM_FENCE)", "__syncthreads()") ";");

    object tile = {"tile[slot][#8]", group_row, GROUP, .storage = 0};
    term input = whole("inputs[i]", POSTFIX, LONG);
    visit_elements(g, &tile, "", TEXT(" = %s", storable(g, input, group_row.scalar).text));
    add_object(g, (object){"inputs[#8]", {SCALAR, LONG, 0}, GLOBAL, .read_only = true});
    add_object(g, (object){"exchange[#8]", {SCALAR, INT, 0}, GROUP, .read_only = true});
    add_object(g, (object){"scalar", {SCALAR, INT, 0}, .storage = new_storage(g)});
    tile.storage = new_storage(g);
    add_object(g, tile);
    add_object(g, (object){"row[#8]", global_row, GLOBAL, .storage = new_storage(g)});
    add_object(
        g, (object){
               "records[item]", {RECORD, VOID, BUFFER_RECORD}, GLOBAL, .storage = new_storage(g)});
}

void define_kernel(generator *g)
{
    start_function(g, NULL);
    line(g,
         "\n" EITHER(
             "kernel",
             "__global__") " void compute(const %sinputs, %ssums, %scells, %srecords, int scalar)",
         pointer_type_name(g, (type){SCALAR, LONG, 0}, GLOBAL),
         pointer_type_name(g, (type){SCALAR, ULONG, 0}, GLOBAL),
         pointer_type_name(g, (type){SCALAR, g->row_types[GLOBAL], 0}, GLOBAL),
         pointer_type_name(g, (type){RECORD, VOID, BUFFER_RECORD}, GLOBAL));
    line(g, "{");
    g->indent++;
    declare_rows(g);
    for (int i = 0; i < 4; i++) {
        declare_variable(g, (type){SCALAR, draw_scalar_type(g), 0}, "");
    }
    declare_variable(g, (type){SCALAR, g->row_types[PRIVATE], 0}, one_in(g, 2) ? "8" : "28");
    declare_variable(g, g->vector_types[1], "");
    declare_variable(g, (type){RECORD, VOID, PRIVATE_RECORD}, one_in(g, 3) ? "2" : "");
    statements(g, 14, 2);
    observe_objects(g, 0);
    line(g, "sums[item] = sum;");
    g->indent--;
    line(g, "}");
}
