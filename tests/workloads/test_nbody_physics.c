/* The saved state obeys the physics. */
#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <unistd.h>

#include "workloads/nbody/nbody.h"
#include "workloads/trial.h"

enum {
    EARTH = 3
};

static const char solar_system[] = "examples/solar-system.csv";

static kr_status save_outputs(kr_trial *trial, const char *path, kr_error *error)
{
    KR_TRY(kr_workload_nbody.check_save(NULL, "bodies", path, error));
    kr_buffers buffers = {.inputs = trial->inputs, .outputs = trial->outputs};
    return kr_workload_nbody.save(trial->problem, &trial->plan, &buffers, "bodies", path, error);
}

/* Ends the trial, and returns the file's path. */
static const char *simulate(kr_trial *trial, const char *name)
{
    const char *path = kr_test_path(name);
    kr_error error;
    kr_trial_run(trial, kr_workload_nbody.passes_to_save(trial->problem));
    assert_ok(save_outputs(trial, path, &error), &error);
    kr_trial_end(trial);
    return path;
}

static kr_table read_bodies(const char *path)
{
    kr_table table;
    kr_error error;
    assert_ok(kr_table_read(path, kr_body_columns, KR_BODY_COLUMNS, &table, &error), &error);
    return table;
}

static double distance(const double *a, const double *b)
{
    return hypot(hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2]);
}

static void the_sphere_is_in_standard_units(void **state)
{
    (void)state;
    kr_table table = read_bodies(
        simulate(kr_trial_start(&kr_workload_nbody, "n=3000 steps=0 precision=double"), "a.npy"));
    const double still[3] = {0};
    double moments[KR_BODY_COLUMNS] = {0};
    double kinetic = 0;
    double potential = 0;
    for (size_t i = 0; i < table.row_count; i++) {
        const double *body = &table.values[i * KR_BODY_COLUMNS];
        for (size_t column = 0; column < KR_BODY_COLUMNS; column++) {
            moments[column] += body[KR_BODY_MASS] * (column == KR_BODY_MASS ? 1 : body[column]);
        }
        assert_near(distance(body, still), 0, KR_PLUMMER_RADIUS);
        assert_near(distance(&body[KR_BODY_VX], still), 0, KR_PLUMMER_SPEED);
        kinetic += body[KR_BODY_MASS] * pow(distance(&body[KR_BODY_VX], still), 2) / 2;
        for (const double *other = table.values; other < body; other += KR_BODY_COLUMNS) {
            potential -= body[KR_BODY_MASS] * other[KR_BODY_MASS] / distance(body, other);
        }
    }
    for (size_t column = 0; column < KR_BODY_COLUMNS; column++) {
        assert_near(moments[column], column == KR_BODY_MASS, 1e-13);
    }
    assert_near(kinetic + potential, -0.25, 0.015);
    assert_near(-2 * kinetic / potential, 1, 0.04);
    assert_true(table.values[KR_BODY_MASS] != table.values[KR_BODY_COLUMNS + KR_BODY_MASS]);
    kr_table_free(&table);
}

typedef struct {
    double from_sun[3];
} earth;

static earth find_earth(const char *path)
{
    kr_table table = read_bodies(path);
    const double *sun = table.values;
    const double *at = &table.values[(size_t)EARTH * KR_BODY_COLUMNS];
    earth found = {{at[0] - sun[0], at[1] - sun[1], at[2] - sun[2]}};
    kr_table_free(&table);
    return found;
}

static earth after_a_year(const char *precision, int steps)
{
    return find_earth(simulate(
        kr_trial_start(&kr_workload_nbody, "bodies=%s softening=0 precision=%s steps=%d dt=%.17g",
                       solar_system, precision, steps, 2 * M_PI / steps),
        "year.csv"));
}

static void the_earth_returns_after_a_year(void **state)
{
    (void)state;
    earth start = find_earth(solar_system);
    assert_near(distance(after_a_year("double", 4000).from_sun, start.from_sun), 0, 2e-4);
    assert_near(distance(after_a_year("float", 4000).from_sun, start.from_sun), 0, 3e-4);
}

static void halving_dt_quarters_the_error(void **state)
{
    (void)state;
    earth exact = after_a_year("double", 16000);
    double coarse = distance(after_a_year("double", 500).from_sun, exact.from_sun);
    double fine = distance(after_a_year("double", 1000).from_sun, exact.from_sun);
    assert_near(coarse / fine, 4, 0.05);
}

static void assert_same_bodies(const char *path, const char *expected_path, double tolerance)
{
    kr_table table = read_bodies(path);
    kr_table expected = read_bodies(expected_path);
    assert_int_equal(table.row_count, expected.row_count);
    for (size_t i = 0; i < table.row_count * KR_BODY_COLUMNS; i++) {
        assert_near(table.values[i], expected.values[i], tolerance);
    }
    kr_table_free(&table);
    kr_table_free(&expected);
}

static void time_runs_backwards_from_a_saved_file(void **state)
{
    (void)state;
    const char *later = simulate(
        kr_trial_start(&kr_workload_nbody, "bodies=%s precision=double steps=51", solar_system),
        "later.csv");
    const char *back = simulate(
        kr_trial_start(&kr_workload_nbody, "bodies=%s precision=double steps=51 dt=-0.01", later),
        "back.npy");
    assert_same_bodies(back, solar_system, 1e-12);
}

static void no_steps_change_nothing(void **state)
{
    (void)state;
    kr_trial *trial =
        kr_trial_start(&kr_workload_nbody, "bodies=%s precision=double steps=0", solar_system);
    assert_same_bodies(simulate(trial, "same.csv"), solar_system, 0);
}

static void a_state_that_is_not_finite_is_not_saved(void **state)
{
    (void)state;
    kr_trial *trial = kr_trial_start(&kr_workload_nbody, "n=3");
    kr_trial_run(trial, 1);
    ((float *)trial->outputs[KR_NBODY_POSITION])[9] = INFINITY;
    const char *path = kr_test_path("lost.png");
    kr_error error;
    assert_int_equal(save_outputs(trial, path, &error), KR_BAD_INPUT);
    assert_contains(error.message, "the y of body 3 is no longer finite");
    assert_int_not_equal(access(path, F_OK), 0);
    kr_trial_end(trial);
}

static void other_names_and_types_are_refused(void **state)
{
    (void)state;
    kr_error error;
    assert_int_equal(kr_workload_nbody.check_save(NULL, "body", "a.csv", &error), KR_BAD_INPUT);
    assert_contains(error.message, "did you mean 'bodies'?");
    assert_int_equal(kr_workload_nbody.check_save(NULL, "bodies", "a.jpg", &error), KR_BAD_INPUT);
    assert_contains(error.message, ".csv, .npy or .png");
}

/* Of the pixels in a picture of these bodies. */
static double lit_share(const char *line)
{
    const char *path = simulate(kr_trial_start(&kr_workload_nbody, "%s steps=0", line), "a.png");
    png_image image = {.version = PNG_IMAGE_VERSION};
    assert_true(png_image_begin_read_from_file(&image, path));
    image.format = PNG_FORMAT_GRAY;
    size_t count = (size_t)image.width * image.height;
    uint8_t *pixels = kr_allocate(count, 1);
    assert_true(png_image_finish_read(&image, NULL, pixels, 0, NULL));
    size_t lit = 0;
    for (size_t i = 0; i < count; i++) {
        lit += pixels[i] > 64;
    }
    free(pixels);
    return (double)lit / (double)count;
}

static void pictures_show_bodies_on_a_dark_ground(void **state)
{
    (void)state;
    double one = lit_share("n=1");
    assert_true(one > 0 && one < 0.01);
    double many = lit_share("n=5000");
    assert_true(many > 0.02 && many < 0.3);

    /* One that strays does not shrink the others to a speck. */
    kr_text text = {0};
    for (int i = 0; i < 30; i++) {
        kr_text_format(&text, "%d %d 0 0 0 0 0\n", i == 0 ? 1000000 : i % 6, i / 6);
    }
    char line[512];
    kr_format(line, sizeof line, "bodies=%s", kr_test_write("stray.txt", kr_text_string(&text)));
    assert_true(lit_share(line) > 4 * one);
    kr_text_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sphere_is_in_standard_units),
        cmocka_unit_test(the_earth_returns_after_a_year),
        cmocka_unit_test(halving_dt_quarters_the_error),
        cmocka_unit_test(time_runs_backwards_from_a_saved_file),
        cmocka_unit_test(no_steps_change_nothing),
        cmocka_unit_test(a_state_that_is_not_finite_is_not_saved),
        cmocka_unit_test(other_names_and_types_are_refused),
        cmocka_unit_test(pictures_show_bodies_on_a_dark_ground),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
