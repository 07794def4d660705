// Constants, constexpr functions, and the statements that C lacks.
#include <initializer_list>

constexpr int side = 3;
static const float scale = 2.5f;
__constant__ int weights[side] = {1, 2, 4};
__device__ const short squares[] = {0, 1, 4, 9};
enum Bits : unsigned char { LOW = 200, HIGH };

__host__ __device__ constexpr int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }
__host__ __device__ constexpr unsigned next_power(unsigned n)
{
    unsigned power = 1;
    while (power < n) {
        power <<= 1;
    }
    return power;
}
__host__ __device__ constexpr void add_to(int &sum, int x) { sum += x; }
__host__ __device__ constexpr int score(int n)
{
    int sum = 0;
    int steps[2] = {1, 10};
    for (int i = 0; i < n; ++i) {
        switch (i % 3) {
        case 0:
            continue;
        default:
            add_to(sum, steps[i % 3 - 1]);
        }
    }
    return sum;
}

struct Table {
    int items[4];
    __host__ __device__ constexpr Table(int step) : items()
    {
        for (int i = 0; i < 4; i++) {
            items[i] = i * step;
        }
    }
    __host__ __device__ constexpr int last() const { return items[3]; }
};
__device__ constexpr Table table(5);
static_assert(factorial(4) == 24, "four");

struct Range {
    struct Cursor {
        int at;
        __device__ int operator*() const { return at; }
        __device__ void operator++() { at += 2; }
        __device__ bool operator!=(const Cursor &end) const { return at < end.at; }
    };
    int first, last;
    __device__ Cursor begin() const { return {first}; }
    __device__ Cursor end() const { return {last}; }
};

__device__ int sum_of(int *items) { return items[0] + items[1] + items[2]; }

__global__ void k(const int *in, int *out)
{
    int one = in[0];
    int sized[next_power(5) + factorial(side)];
    SEE(sizeof sized / sizeof *sized); // 14
    SEE(one * factorial(5));           // 120
    SEE(next_power(one + 8));          // 16
    constexpr int scored = score(8);
    static_assert(scored == 23 && Table(2).last() == 6, "at compile time");
    SEE(scored + score(one + 2));                  // 34
    SEE(table.items[one] + table.last());          // 20
    SEE(scale * 2 + squares[one + 2] + HIGH);      // 215
    SEE(sum_of(weights));                          // 7
    static const char letters[] = "abc";
    SEE(letters[one] + "xyz"[2 * one]); // 220

    int sum = 0;
    int items[] = {1, 2, 3};
    for (int &item : items) {
        item *= 2;
    }
    for (const auto item : items) {
        sum += item;
    }
    for (int weight : {100, 200}) {
        sum += weight;
    }
    for (int i : Range{one, 6}) {
        sum += 1000 * i;
    }
    SEE(sum); // 9312

    if (int twice = 2 * one) {
        SEE(twice); // 2
    }
    if (int none = one - 1; none > 0) {
        sum = 0;
    } else {
        SEE(none); // 0
    }
    int left = 3;
    while (int turn = left--) {
        if (turn == 2) {
            continue;
        }
        sum += turn;
    }
    SEE(sum); // 9316
    switch (const int chosen = side * one; chosen) {
    case factorial(2):
        break;
    case side:
        SEE(chosen); // 3
        [[fallthrough]];
    default:
        break;
    }
    union {
        float real;
        unsigned bits;
    };
    real = one;
    SEE(bits >> 23); // 127
    __shared__ int shared[side][next_power(side)];
    shared[one][3] = 5;
    SEE(shared[1][3] + sizeof(shared)); // 53
}
