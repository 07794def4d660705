/* Buffers as pictures. */
#include <math.h>
#include <png.h>
#include <stdio.h>

#include "formats/elements.h"
#include "formats/image.h"

/* A picture of two pixels in a row. Its palette has a red that is half transparent, and blue. */
static const char *write_png(int colour_type, int bits, int interlace, const char *row)
{
    const char *path = kr_test_path("picture");
    FILE *stream = fopen(path, "wb");
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, stream);
    png_set_IHDR(png, info, 2, 1, bits, colour_type, interlace, 0, 0);
    png_set_gAMA(png, info, 1.0);
    if (colour_type == PNG_COLOR_TYPE_PALETTE) {
        png_set_PLTE(png, info, (png_color[]){{255, 0, 0}, {0, 0, 255}}, 2);
        png_set_tRNS(png, info, (png_byte[]){128}, 1, NULL);
    }
    png_write_info(png, info);
    png_write_image(png, (png_bytep[]){(png_bytep)row});
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
    assert_int_equal(fclose(stream), 0);
    return path;
}

static void png_gives_its_samples_at_every_depth(void **state)
{
    (void)state;
    for (int interlace = 0; interlace <= PNG_INTERLACE_ADAM7; interlace++) {
        assert_array(write_png(PNG_COLOR_TYPE_GRAY, 1, interlace, "\x40"), &uchars,
                     "0 1 /; 0 to 1");
        assert_array(write_png(PNG_COLOR_TYPE_GRAY, 4, interlace, "\x3F"), &floats,
                     "0.2 1.0 /; divided by 15");
        assert_array(write_png(PNG_COLOR_TYPE_GRAY, 8, interlace, "\x10\xFF"), &ints, "16 255 /");
        assert_array(write_png(PNG_COLOR_TYPE_GRAY, 16, interlace, "\1\2\3\4"), &ints,
                     "258 772 /; 65535");
        assert_array(write_png(PNG_COLOR_TYPE_GRAY_ALPHA, 8, interlace, "\1\2\3\4"), &uchar4s,
                     "1 1 1 2 3 3 3 4 /; grey");
        assert_array(write_png(PNG_COLOR_TYPE_RGB, 8, interlace, "\1\2\3\4\5\6"), &uchar4s,
                     "1 2 3 255 4 5 6 255 /; opaque");
        assert_array(write_png(PNG_COLOR_TYPE_RGBA, 8, interlace, "\1\2\3\4\1\0\0\0"), &ints,
                     "67305985 1 /; packed");
        assert_array(write_png(PNG_COLOR_TYPE_PALETTE, 2, interlace, "\x10"), &uchar4s,
                     "255 0 0 128 0 0 255 255 /");
    }
    assert_array(write_png(PNG_COLOR_TYPE_PALETTE, 8, 0, "\0\1"), &uchars,
                 "76 29 /; made grey; alpha, which was left out");
}

static void pgm_and_ppm_come_in_text_and_binary(void **state)
{
    (void)state;
    assert_array(kr_test_write("a.pgm", "P2\r\n# by hand\r\n2 2 255\r\n1 2\r\n3 4"), &ints,
                 "1 2 / 3 4 /");
    assert_array(kr_test_write("a.ppm", "P3 1 1 4 1 2 4\n"), &float3s,
                 "0.25 0.5 1.0 /; divided by 4");
    assert_array(kr_test_write("a.pgm", "P5 2 1 255\n\n#"), &uchars, "10 35 /");
    assert_array(kr_test_write("a.pgm", "P5\r\n2 1\r\n255\r\n\1\2"), &uchars, "1 2 /");
    assert_array(kr_test_write("a.pgm", "P5 1 1 1000\n\1\2"), &ushorts, "258 /; 0 to 1000");
    assert_array(kr_test_write("picture", "P6 1 1 255\n\1\2\3"), &uchar4s, "1 2 3 255 /; opaque");
}

static void bad_pictures_are_refused_with_the_cause(void **state)
{
    (void)state;
    static const char *const faults[][2] = {
        {"P2 2 1 255\n1\n256", "line 3: the sample '256' is not a whole number up to 255"},
        {"P2 2 1 255\n1  ", "cut short"},
        {"P2 2 1 255\n1 2\n3", "line 3: more follows"},
        {"P2 2 1 999\n1 256", "pixel x=1, y=0: the type unsigned char cannot hold 256"},
        {"P5 2 1 9\n\1\x10", "pixel x=1, y=0: 16 is above"},
        {"P5 16000 16000 255\nab", "promises 256,000,000 bytes of pixels, and 2 follow"},
        {"P5 99999 99999 255\nab", "past the limit of 268,435,456"},
        {"P5 0 1 255\n", "no pixels"},
        {"GIF89a", "does not start as"},
    };
    for (size_t i = 0; i < KR_COUNT(faults); i++) {
        assert_array_refused(kr_test_write("a.pgm", faults[i][0]), &uchars, faults[i][1]);
    }
    assert_array_refused(kr_test_write("a.pgm", "P2 1 1 1 1"), &float2s, "1, 3 or 4 numbers");

    /* A sound header for 16,000 by 16,000 pixels, and the start of their data. */
    static const char bomb[] = "\x89PNG\r\n\x1A\n\0\0\0\rIHDR\0\0\x3E\x80\0\0\x3E\x80\x08\0\0\0\0"
                               "\x64\x15\x80\x02\0\0\0\1IDAT";
    assert_array_refused(kr_test_write_bytes("a.png", bomb, sizeof bomb), &uchars,
                         "too short for the size");
    assert_array_refused(kr_test_write_bytes("a.png", bomb, 20), &uchars,
                         "damaged PNG: the file is cut short");
}

static void pictures_read_back_exactly(void **state)
{
    (void)state;
    uint16_t samples[] = {1, 300, 65535, 0, 7, 9, 4000, 12};
    assert_round_trip("a.png", &uchars, (kr_array){samples, 16, 8});
    assert_round_trip("a.pgm", &uchars, (kr_array){samples, 16, 2});
    assert_round_trip("a.ppm", &uchars, (kr_array){samples, 16, 2});
    assert_round_trip("a.png", &ushorts, (kr_array){samples, 8, 2});
    assert_round_trip("a.pgm", &ushorts, (kr_array){samples, 8, 4});
    assert_round_trip("a.png", &uchar4s, (kr_array){samples, 4, 2});
    assert_round_trip("a.png", &ints, (kr_array){samples, 4, 2});
    assert_round_trip("a.png", &ints, (kr_array){(int32_t[]){0, 1000}, 2, 1});
    assert_round_trip("a.ppm", &float3s, (kr_array){(float[]){0, 0.2F, 1, 0}, 1, 1});
}

static void reals_are_clamped_and_other_misfits_refused(void **state)
{
    (void)state;
    const char *path = kr_test_path("a.png");
    kr_error error;
    assert_ok(kr_array_write(path, &floats, &(kr_array){(float[]){-1, 0.5F, 2, NAN}, 4, 2}, &error),
              &error);
    kr_image image;
    kr_pixel_format format;
    assert_ok(kr_image_read(path, &image, &format, &error), &error);
    assert_true(image.width == 2 && image.height == 2 && format.channels == 1 &&
                format.white == 255);
    assert_memory_equal(image.pixels, "\0\x80\xFF\0", 4);
    free(image.pixels);

    assert_int_equal(kr_array_write(path, &longs, &(kr_array){(int64_t[]){0, -1}, 2, 1}, &error),
                     KR_BAD_INPUT);
    assert_contains(error.message, "element 1 has -1");
    assert_int_equal(kr_array_check_format(path, &ints, &(kr_array){NULL, 6, 0}, &error),
                     KR_BAD_INPUT);
    assert_contains(error.message, "a.png: a picture needs a width");
    assert_int_equal(kr_array_check_format(path, &ints, &(kr_array){NULL, 6, 4}, &error),
                     KR_BAD_INPUT);
    assert_contains(error.message, "not a whole number of rows");
    assert_int_equal(kr_array_check_format("a.pgm", &float3s, &(kr_array){NULL, 6, 3}, &error),
                     KR_BAD_INPUT);
    assert_contains(error.message, "float3 has 3");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(png_gives_its_samples_at_every_depth),
        cmocka_unit_test(pgm_and_ppm_come_in_text_and_binary),
        cmocka_unit_test(bad_pictures_are_refused_with_the_cause),
        cmocka_unit_test(pictures_read_back_exactly),
        cmocka_unit_test(reals_are_clamped_and_other_misfits_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
