/* The parameters, plan, inputs and outputs of the Ising workload. */
#include "workloads/ising/ising.h"

#include <math.h>
#include <stdlib.h>

#include "base/number.h"
#include "base/parallel.h"
#include "formats/contents.h"
#include "workloads/output.h"
#include "workloads/sizing.h"
#include "workloads/sketch.h"

extern const char kr_embedded_ising_cl[];

enum {
    N,
    TEMPERATURE,
    SWEEPS,
    START,
    GROUP,
    RUN,
};

enum {
    BIASED,
    RANDOM,
    ORDERED
};

enum {
    GPU_SIDE = 16384,
    CPU_SIDE = 1024,
    LARGEST_SIDE = 131072,
    MOST_SWEEPS = 200000,
    MOST_DEFAULT_SWEEPS = 1000,
    DEFAULT_GROUP = 128,
    DEFAULT_RUN = 2,
    TILES_FOR_A_RUN = 1 << 20, /* fewer would leave a GPU short of items */
    FRAME_TILES = 3,           /* across the seam's frame */
};

/* The flips that a pass tries, where the sweeps are left to us. */
#define GPU_FLIPS (UINT64_C(1) << 31)
#define CPU_FLIPS (UINT64_C(1) << 23)

static const char *const start_names[] = {"biased", "random", "ordered", NULL};
static const char *const outputs[] = {"lattice", "spins", NULL};

static const kr_param params[] = {
    [N] = {"n", KR_PARAM_SIZE, .least = 1, .most = LARGEST_SIDE,
           .help = "sites along a side: 16,384 on a GPU, 1,024 on a CPU"},
    [TEMPERATURE] = {"temperature", KR_PARAM_REAL, "2.269", .least = 0, .most = 1e6,
                     .help = "in units of the coupling; the critical point is 2.269"},
    [SWEEPS] = {"sweeps", KR_PARAM_SIZE, .least = 1, .most = MOST_SWEEPS,
                .help = "tries at every site in a pass: more on a smaller lattice, up to 1,000"},
    [START] = {"start", KR_PARAM_CHOICE, "biased", .choices = start_names,
               .help = "three spins in four are up, or half of them, or all"},
    [GROUP] = {"group", KR_PARAM_SIZE, .least = 1, .most = 1024, .tunable = true,
               .help = "items in a group", .worthwhile = "32,64,128,256,512"},
    [RUN] = {"run", KR_PARAM_SIZE, .least = 1, .most = 64, .tunable = true,
             .help = "tiles of 32 by 2 sites that an item updates", .worthwhile = "1,2,4,8,16"},
    {0},
};

static uint32_t threshold(double energy, double temperature)
{
    return temperature > 0 ? (uint32_t)round(0x1p32 * exp(-energy / temperature)) : 0;
}

static kr_ising ising_of(const kr_problem *problem)
{
    const kr_value *values = problem->values;
    double temperature = values[TEMPERATURE].real;
    return (kr_ising){
        .n = (uint32_t)values[N].size,
        .width = (uint32_t)kr_divide_up(values[N].size, KR_ISING_WORD_BITS),
        .sweeps = (uint32_t)values[SWEEPS].size,
        .thresholds = {threshold(4, temperature), threshold(8, temperature)},
        .key = problem->seed,
    };
}

static kr_status load(kr_problem *problem, kr_error *error)
{
    (void)error;
    problem->state = kr_allocate(1, sizeof(kr_ising_reference));
    return KR_OK;
}

static void release(void *state)
{
    kr_ising_reference *reference = state;
    free(reference->lattice);
    free(reference);
}

static void settle(kr_problem *problem, const kr_envelope *envelope)
{
    kr_value *values = problem->values;
    /* A spin takes a bit, which no limit on a buffer pinches, but the check needs a byte for it. */
    uint64_t n = kr_side_settle(problem, N, envelope, envelope->is_cpu ? CPU_SIDE : GPU_SIDE,
                                (kr_appetite){.dimensions = 2, .cell_bytes = 1});
    uint64_t sweeps = kr_divide_up(envelope->is_cpu ? CPU_FLIPS : GPU_FLIPS, n * n);
    kr_value_settle(&values[SWEEPS], kr_min(sweeps, MOST_DEFAULT_SWEEPS));
    kr_value_settle(&values[GROUP], kr_group_within(envelope, DEFAULT_GROUP, 0));
    uint64_t tiles = n * n / 2 / KR_ISING_WORD_BITS;
    kr_value_settle(&values[RUN], envelope->is_cpu || tiles > TILES_FOR_A_RUN ? DEFAULT_RUN : 1);
}

static kr_status plan_pass(kr_problem *problem, const kr_envelope *envelope, kr_plan *plan,
                           kr_error *error)
{
    (void)error;
    settle(problem, envelope);
    kr_ising ising = ising_of(problem);
    uint64_t group = problem->values[GROUP].size;
    uint64_t run = problem->values[RUN].size;
    uint64_t size_bytes = (uint64_t)ising.n * ising.width * sizeof(uint32_t);
    plan->repetition = KR_ONE_SHOT; /* the cost of a sweep depends on the spins */
    plan->items = (double)ising.n * ising.n * ising.sweeps;
    plan->bytes = 4.0 * (double)size_bytes * ising.sweeps;
    plan->check_bytes = (uint64_t)ising.n * ising.n + size_bytes;
    kr_plan_define(plan, "GROUP", group);
    kr_plan_define(plan, "RUN", run);
    uint32_t lattices[2];
    lattices[0] = kr_plan_buffer_add(plan, "lattice", size_bytes, KR_FILLED | KR_CHECKED);
    lattices[1] = kr_plan_buffer_add(plan, "halfway", size_bytes, KR_SCRATCH);
    uint32_t steps[2];
    steps[0] = kr_plan_buffer_add(plan, "step", sizeof(uint32_t), KR_FILLED);
    steps[1] = kr_plan_buffer_add(plan, "next_step", sizeof(uint32_t), KR_SCRATCH);

    uint64_t pairs = kr_divide_up(ising.n, 2);
    const uint64_t items[] = {ising.width * kr_divide_up(pairs, run),
                              FRAME_TILES * (pairs + ising.width)};
    uint32_t loop = kr_plan_loop_begin(plan, KR_STEP_REPEAT, ising.sweeps, 0);
    for (uint32_t seam = 0; seam <= ising.n % 2; seam++) {
        uint32_t kernel = kr_plan_kernel_add(plan, seam ? "update_seam" : "update", group);
        for (uint32_t colour = 0; colour < 2; colour++) {
            const kr_plan_argument arguments[] = {
                kr_pass_buffer(lattices[colour]),
                kr_pass_buffer(lattices[1 - colour]),
                kr_pass_buffer(steps[colour]),
                kr_pass_buffer(steps[1 - colour]),
                kr_pass_uint(ising.n),
                kr_pass_uint(ising.thresholds[0]),
                kr_pass_uint(ising.thresholds[1]),
                kr_pass_uint(ising.key & UINT32_MAX),
                kr_pass_uint(ising.key >> 32),
            };
            kr_plan_launch(plan, kernel, kr_divide_up(items[seam], group), arguments,
                           KR_COUNT(arguments));
        }
    }
    kr_plan_loop_end(plan, loop);
    return KR_OK;
}

static void narrow(const kr_problem *problem, kr_notes *rules)
{
    (void)problem;
    kr_notes_add(rules, "run <= (n + 1) / 2");
}

typedef struct {
    kr_ising ising;
    size_t start;
    kr_random random;
    uint32_t *lattice;
} filling;

/* The bits past the end of a row are 0. */
static void fill_rows(void *shared, kr_part part)
{
    const filling *whole = shared;
    uint32_t width = whole->ising.width;
    kr_random random = kr_random_skip(whole->random, part.start * width);
    for (uint64_t y = part.start; y < part.end; y++) {
        uint32_t *row = whole->lattice + y * width;
        for (uint32_t word = 0; word < width; word++) {
            uint64_t bits = kr_random_bits(&random);
            row[word] = whole->start == ORDERED  ? UINT32_MAX
                        : whole->start == RANDOM ? (uint32_t)bits
                                                 : (uint32_t)(bits | bits >> 32);
        }
        row[width - 1] &= UINT32_MAX >> (width * KR_ISING_WORD_BITS - whole->ising.n);
    }
}

static kr_status fill(kr_problem *problem, const kr_plan *plan, void *const *inputs,
                      kr_error *error)
{
    (void)plan;
    (void)error;
    filling whole = {ising_of(problem), problem->values[START].choice,
                     kr_random_start(problem->seed, 0), inputs[KR_ISING_LATTICE]};
    kr_parallel_weighted(whole.ising.n, whole.ising.width, fill_rows, &whole);
    *(uint32_t *)inputs[KR_ISING_STEP] = 0;
    return KR_OK;
}

static void check_pass(kr_problem *problem, const kr_plan *plan, const kr_buffers *buffers,
                       kr_check *check)
{
    (void)plan;
    kr_ising ising = ising_of(problem);
    kr_ising_check(&ising, buffers, problem->state, check);
}

static kr_number_type saved_type(const char *path)
{
    return (kr_number_type){kr_output_is_picture(path) ? KR_NUMBER_UNSIGNED : KR_NUMBER_SIGNED, 1};
}

static kr_status check_save(const kr_problem *problem, const char *name, const char *path,
                            kr_error *error)
{
    (void)problem;
    return kr_output_check(outputs, name, path, saved_type(path), true, error);
}

/* Spins are 1 and -1 in an array, and white and black in a picture. */
static kr_status save(const kr_problem *problem, const kr_plan *plan, const kr_buffers *buffers,
                      const char *name, const char *path, kr_error *error)
{
    (void)plan;
    (void)name;
    kr_ising ising = ising_of(problem);
    uint64_t count = (uint64_t)ising.n * ising.n;
    uint8_t *spins;
    if (kr_allocate_contents(count, (void **)&spins, error) != KR_OK) {
        return KR_FAIL(error, KR_FAILED, "%s: the lattice is too large for the free memory", path);
    }
    kr_ising_unpack(&ising, buffers->outputs[KR_ISING_LATTICE], spins);
    bool is_picture = kr_output_is_picture(path);
    for (uint64_t i = 0; i < count; i++) {
        spins[i] = (uint8_t)(is_picture ? UINT8_MAX * spins[i] : 2 * spins[i] - 1);
    }
    kr_status status =
        kr_output_write((kr_output){saved_type(path), spins, count, ising.n}, path, error);
    free(spins);
    return status;
}

/* A corner, site by site: the domains are so small that a mean over many sites would be grey. */
static void sketch_outputs(const kr_problem *problem, const kr_buffers *buffers, kr_sketch *sketch)
{
    const kr_ising ising = ising_of(problem);
    const uint32_t *lattice = buffers->outputs[KR_ISING_LATTICE];
    uint64_t side = kr_min(ising.n, KR_SKETCH_SIDE);
    kr_sketch_fit(sketch, side, side);
    for (uint64_t y = 0; y < side; y++) {
        for (uint64_t x = 0; x < side; x++) {
            uint32_t word = lattice[y * ising.width + x / KR_ISING_WORD_BITS];
            sketch->tones[y][x] = (float)(word >> x % KR_ISING_WORD_BITS & 1);
        }
    }
    kr_format(sketch->caption, sizeof sketch->caption,
              "%s %s × %s spins after %s sweep%s at temperature %g, white for up",
              side < ising.n ? "A corner of" : "A lattice of", kr_label_count(ising.n).text,
              kr_label_count(ising.n).text, kr_label_count(ising.sweeps).text,
              ising.sweeps == 1 ? "" : "s", problem->values[TEMPERATURE].real);
}

static void update(const kr_host_launch *launch)
{
    KR_BEST_VARIANT_IN(float, kr_ising_update)(launch);
}

static const kr_host_kernel host_kernels[] = {{"update", update}, {"update_seam", update}, {0}};

static const kr_rate rates[] = {{"flips_per_ns", "flips/ns", KR_RATE_ITEMS, 1e-9}, {0}};

/* One site, a word and one more, an even side that ends inside a word, and a prime with tiles
 * outside the seam's frame. */
static const char *const verify[] = {"n=1,33,70,163 sweeps=3", NULL};

const kr_workload kr_workload_ising = {
    .name = "ising",
    .summary = "Metropolis Monte Carlo of the 2-D Ising model, bit-equal on all lanes",
    .domain = KR_DOMAIN_SIMULATION,
    .math = KR_MATH_FAST,
    .params = params,
    .rates = rates,
    .source_name = "ising.cl",
    .source = kr_embedded_ising_cl,
    .host_kernels = host_kernels,
    .verify = verify,
    .load = load,
    .release = release,
    .plan = plan_pass,
    .narrow = narrow,
    .fill = fill,
    .check = check_pass,
    .outputs = outputs,
    .check_save = check_save,
    .save = save,
    .sketch = sketch_outputs,
};
