// Lambdas, and objects that hold pointers or references.
template <typename Body> __device__ void repeat(int count, Body body)
{
    for (int i = 0; i < count; i++) {
        body(i);
    }
}

struct View {
    int *items;
    int stride;
    __device__ int &operator[](int i) const { return items[i * stride]; }
    __device__ int total(int count) const
    {
        int sum = 0;
        repeat(count, [&](int i) { sum += (*this)[i] + stride; });
        return sum;
    }
};

struct Tally {
    int &sum;
    __device__ Tally(int &sum) : sum(sum) {}
    __device__ void add(int x) { sum += x; }
};

__global__ void k(const int *in, int *out)
{
    int one = in[0];
    const int fixed = 4;
    auto square = [](int x) { return x * x; };
    SEE(square(one + 2)); // 9
    int base = 10;
    auto copied = [=](int x) -> float { return x + base + fixed; };
    auto shared = [&] { return base++; };
    base = 20;
    SEE(copied(1));         // 15
    SEE(shared() + 100);    // 120
    SEE(base);              // 21
    auto counter = [count = one]() mutable { return count++; };
    counter();
    SEE(counter()); // 2
    auto twice = [](auto x) { return x + x; };
    SEE(twice(one) + twice(0.25f) * 2); // 3

    int items[6] = {};
    repeat(6, [&items, one](int i) { items[i] = i + one; });
    repeat(2, [&](int i) { repeat(2, [&](int j) { items[0] += i + j; }); });
    SEE(items[0] * 10 + items[5]); // 56
    View view = {items, 2};
    view[one] = 30;
    SEE(view.total(3)); // 46
    Tally tally(base);
    tally.add(4);
    SEE(base); // 25
}
