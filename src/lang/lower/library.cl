/* The built-in functions that some target lacks. Each is generic, and is parsed anew for each type
 * that it is used with. A name that ends in _for_float, _for_double, _for_signed or _for_WIDTH
 * serves only such types, and comes before the plain name. A function that works by components is
 * only ever asked for scalars.
 *
 *   T  the generic type     S  its component     U  T unsigned     I  as many ints as T has parts
 *   R  the result's type    LOWEST, HIGHEST  the range of R        BITS  in a component of T
 */

T kr_rem(T a, T b) { return a - a / b * b; }
S kr_dot_for_1(T a, T b) { return a * b; }
S kr_dot_for_2(T a, T b) { return a.x * b.x + a.y * b.y; }
S kr_dot_for_3(T a, T b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
S kr_dot_for_4(T a, T b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }
