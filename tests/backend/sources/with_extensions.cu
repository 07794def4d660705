/* What nvcc takes beyond C++17, or beyond NVRTC. */
#include <algorithm>
#include <string>
#include <type_traits>
#include <vector>

struct Point {
    float x, y;
    static std::string name;
    using List = std::vector<Point>;
};
const float scale(3), twice = 2 * scale;
#define ORIGIN (struct Point){0, 0}
enum class Colour : short { red = 3 };

__global__ void gnu_words(float *a)
{
    __typeof__(a[0]) copy = a[1];
    copy += __builtin_inff();
    __asm__ __volatile__("" ::: "memory");
    a[0] = copy;
}

__global__ void literals(Point *p, float3 *v)
{
    p[0] = ORIGIN;
    v[0] = (float3){p[1].x, p[1].y, twice};
}

__global__ void wide(unsigned long long *a) { a[0] = (unsigned __int128)a[1] * a[2] >> 64; }

template <typename T = int> __global__ void defaults(T *a)
{
    a[0] = std::max({a[1], a[2], a[3]}) + std::underlying_type_t<Colour>(Colour::red);
}
