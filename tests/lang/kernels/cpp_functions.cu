// Overloads, default arguments, references, namespaces and casts.
#include <string>

__device__ int which(int) { return 1; }
__device__ int which(unsigned) { return 2; }
__device__ int which(float) { return 3; }
__device__ int which(double) { return 4; }
__device__ int which(char) { return 5; }
__device__ int which(signed char) { return 6; }
__device__ int which(bool) { return 7; }
__device__ int which(long) { return 8; }
__device__ int which(long long) { return 9; }
__device__ int which(int *) { return 10; }
__device__ int which(const int *) { return 11; }
int which(const std::string &text) { return (int)text.size(); }

__device__ int wide(int) { return 1; }
__device__ int wide(double) { return 2; }
__device__ int held(int &) { return 1; }
__device__ int held(const int &) { return 2; }
__device__ int moved(const int &) { return 1; }
__device__ int moved(int &&) { return 2; }

__device__ int early(double) { return 1; }
__device__ int calls_early() { return early(1); }
__device__ int early(int) { return 2; }

const int tens = 10;
__device__ int digits(int a, int b = 2 * tens, int c = 300);
__device__ int digits(int a, int b, int c) { return a + b + c; }

__device__ void exchange(int &a, int &b)
{
    int first = a;
    a = b;
    b = first;
}
__device__ void twice(float &x) { x *= 2; }
__device__ int &element(int *items, int i) { return items[i]; }
__device__ const int &larger(const int &a, const int &b) { return a < b ? b : a; }
__device__ int aliased(const int &seen, int &changed)
{
    changed += 5;
    return seen;
}
__device__ int draw(int &state) { return ++state; }
__device__ int joined(const int &a, const int &b) { return a * 10 + b; }
__device__ int total(const int (&items)[3]) { return items[0] + items[1] + items[2]; }
__device__ void advance(int *&at) { at++; }
__device__ auto halved(int x) -> float { return x / 2.0f; }
__device__ auto negated(int x) { return -x; }

__device__ float2 fminf(float2 a, float2 b) { return make_float2(fminf(a.x, b.x), fminf(a.y, b.y)); }
__device__ int abs(short) { return 77; }

namespace shapes
{
const int sides = 4;
enum Kind { ROUND, SQUARE = 5 };
struct Tile {
    int width;
};
__device__ int area(Tile tile) { return tile.width * tile.width; }
__device__ int min(int, int) { return 42; }
__device__ int smaller() { return min(1, 2); }
namespace inner
{
const int before = sides;
const int sides = 6;
__device__ int both();
} // namespace inner
} // namespace shapes
__device__ int shapes::inner::both() { return before * 10 + sides; }
namespace deep = shapes::inner;
namespace
{
__device__ __forceinline__ int hidden() { return 9; }
} // namespace
using shapes::SQUARE;
using Count = unsigned char;
enum class Mode : short { OFF, ON = 3 };
__device__ int which(Mode) { return 12; }
__device__ int which(shapes::Kind) { return 13; }

extern "C" __global__ void __launch_bounds__(32) k(const int *__restrict__ in, int *out)
{
    int one = in[0];
    int local = 4;
    SEE(which(one));                     // 1
    SEE(which(threadIdx.x));             // 2
    SEE(which(one * 1.0f));              // 3
    SEE(which(0.5));                     // 4
    SEE(which('a'));                     // 5
    SEE(which((signed char)one));        // 6
    SEE(which(one > 0));                 // 7
    SEE(which(1L + one));                // 8
    SEE(which(1LL + one));               // 9
    SEE(which(&local));                  // 10
    SEE(which(in));                      // 11
    SEE(which(Mode::ON));                // 12
    SEE(which(SQUARE));                  // 13
    SEE(which(SQUARE + 1));              // 1
    SEE(which(short(one)));              // 1
    SEE(which(one ? 'a' : 'b'));         // 5
    SEE(which(static_cast<int>(SQUARE))); // 1
    SEE(wide(1.0f) * 10 + wide(true));   // 21
    SEE(held(local) * 100 + held(*in) * 10 + held(one + 1)); // 122
    SEE(moved(local) * 10 + moved(3));   // 12
    SEE(calls_early() * 10 + early(1));  // 12
    SEE(digits(1) + digits(1, 0) + digits(0, 0, 0)); // 622

    int items[3] = {one, 2, 3};
    exchange(items[0], items[2]);
    SEE(items[0] * 10 + items[2]); // 31
    element(items, one) += 5;
    SEE(total(items)); // 11
    int &alias = items[one];
    const int &kept = one + 7;
    alias++;
    SEE(items[1] * 10 + kept);            // 88
    SEE(larger(larger(one, local), 2));   // 4
    SEE(aliased(local, local));           // 9
    SEE(aliased(local + 0, local));       // 9
    float4 v = {1, 2};
    twice(v.y);
    SEE(v.x + v.y * 10 + v.w); // 41
    int *at = items;
    advance(at);
    SEE(*at); // 8
    (one ? items[0] : items[1]) = 20;
    ++++items[0];
    (items[0] += 1) *= 2;
    SEE(items[0]);                      // 46
    SEE(halved(5) * 2 + negated(one));  // 4
    SEE(fminf(make_float2(1, 8), make_float2(3, 2)).y); // 2
    SEE(abs(-one) + abs((short)one));   // 78

    shapes::Tile tile = {3};
    SEE(area(tile));                       // 9
    SEE(shapes::smaller() + min(one, 2));  // 43
    SEE(deep::both() + hidden());          // 55
    {
        using namespace shapes;
        SEE(sides + ROUND + Kind::SQUARE); // 9
    }
    SEE(Count(one + 256) + unsigned(2.5f) + int()); // 3
    SEE(static_cast<int>(Mode::ON) + sizeof(Mode));  // 5
    float real = one;
    SEE(reinterpret_cast<int &>(real));       // 1065353216
    SEE(*const_cast<int *>(in));              // 1
    SEE(sizeof('a') + sizeof(one > 0) * 10);  // 11
    SEE(sizeof(size_t) + sizeof(float3) + alignof(float4)); // 36
    SEE(char(200 * one));                     // -56
    SEE(true + true);                         // 2
    SEE((1ull << (39 + one)) >> 38);          // 4
    auto *same = &local;
    decltype(local) copy = *same;
    decltype(items[0]) first = items[0];
    first = copy;
    SEE(items[0] + (same != nullptr)); // 15
    int state = 0;
    SEE(joined(state, draw(state))); // 11
    items[state] = draw(state);
    state += draw(state);
    SEE(items[2] * 10 + state); // 26
    dim3 size(2);
    uint3 place = blockDim;
    SEE(size.x + size.y + size.z + place.x); // 5
}
