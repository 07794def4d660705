// Classes, constructors, inheritance and operators.
#include <vector>

struct Vec {
    float x, y;

    __device__ Vec() : x(0), y(0) {}
    __device__ Vec(float both) : Vec(both, both) {}
    __device__ Vec(float x, float y) : x(x), y(y) {}
    explicit __device__ Vec(int2 whole) { x = whole.x + 100, y = whole.y; }
    Vec(const std::vector<float> &values) : x(values[0]), y(values[1]) {}

    __device__ Vec operator+(const Vec &other) const { return Vec(x + other.x, y + other.y); }
    __device__ Vec operator-() const { return {-x, -y}; }
    __device__ Vec &operator+=(const Vec &other)
    {
        x += other.x;
        this->y += other.y;
        return *this;
    }
    __device__ float dot(const Vec &other) const;
    friend __device__ Vec operator*(float scale, const Vec &v) { return Vec(scale * v.x, scale * v.y); }
    friend __device__ bool operator==(const Vec &a, const Vec &b);
    static __device__ Vec unit() { return Vec(1, 0); }
    std::vector<float> to_host() const { return {x, y}; }
};
__device__ float Vec::dot(const Vec &v) const { return x * v.x + y * v.y; }
__device__ bool operator==(const Vec &a, const Vec &b) { return a.x == b.x && a.y == b.y; }

inline __host__ __device__ float3 operator+(float3 a, float3 b) { return make_float3(a.x + b.x, a.y + b.y, a.z + b.z); }
inline __host__ __device__ float4 operator*(const float4 &a, float s) { return make_float4(a.x * s, a.y * s, a.z * s, a.w * s); }
inline __host__ __device__ void operator+=(float4 &a, const float4 &b)
{
    a.x += b.x;
    a.w += b.w;
}

class Grid
{
  public:
    static const int side = 2;
    enum { CELLS = side * side };
    typedef int value_type;
    struct Place {
        int row, column;
    };

    __device__ value_type &operator()(int row, int column) { return cells[row * side + column]; }
    __device__ value_type operator[](Place place) const { return cells[place.row * side + place.column]; }
    __device__ int kind() { return 1; }
    __device__ int kind() const { return 2; }

  private:
    value_type cells[CELLS] = {1, 2};
};

struct Counter {
    int count = 10;
    int step{2};
    __device__ Counter &operator++()
    {
        count += step;
        return *this;
    }
    __device__ Counter operator++(int)
    {
        Counter old = *this;
        ++*this;
        return old;
    }
    __device__ operator int() const { return count; }
    __device__ explicit operator bool() const { return count > 12; }
};

struct Shape {
    int id;
    __device__ Shape(int id) : id(id) {}
    __device__ int describe() const { return id; }
};
struct Square : public Shape {
    int side;
    __device__ Square(int side) : Shape(side + 1), side(side) {}
    __device__ int describe() const { return Shape::describe() * 100 + side * id; }
};
__device__ int id_of(const Shape &shape) { return shape.id; }
__device__ int id_at(const Shape *shape) { return shape->id; }

struct Outer {
    struct Inner;
    static const int count;
};
struct Outer::Inner {
    int first, second;
    __device__ int sum() const;
};
const int Outer::count = 4;
__device__ int Outer::Inner::sum() const { return first + second; }

struct Tag {};
struct Tagged : Tag {
    int value;
};

struct Copied {
    int generation;
    __device__ Copied() : generation(0) {}
    __device__ Copied(const Copied &other) : generation(other.generation + 1) {}
    __device__ Copied &operator=(const Copied &other)
    {
        generation = other.generation + 10;
        return *this;
    }
};
struct Holder {
    Copied parts[2];
    Vec where;
};
__device__ int generation_of(Copied copied) { return copied.generation; }

struct Colour {
    union {
        struct {
            int red, green;
        };
        int channels[2];
    };
};

typedef struct Node Node;
struct Node {
    int weight;
    __align__(16) int aligned;
};
struct alignas(8) Small {
    char letter;
};
struct Row {
    int items[2];
};

__global__ void k(const int *in, int *out)
{
    int one = in[0];
    Vec a(one, 2), zero, both = 3.0f;
    Vec b{4, 5};
    SEE((a + b).y + zero.x + both.y);    // 10
    SEE((-a).x);                         // -1
    SEE((a + 2.0f).x);                   // 3
    SEE((2 * a).dot(Vec::unit() + b));   // 30
    (a += b) += both;
    SEE(a.x * 100 + a.y);                // 810
    SEE(a == Vec(8, 10));                // 1
    SEE(Vec(make_int2(1, 2)).x);         // 101
    SEE(a.dot({1, 1}));                  // 18
    Vec many[3] = {Vec(1, 2), {3, 4}};
    SEE(many[one].y + many[2].x);        // 4
    a = {6, 7};
    SEE((one ? a : 1.0f).y);             // 7

    SEE((make_float3(1, 2, 3) + make_float3(one, 1, 1)).z); // 4
    float4 sum = float4();
    sum += make_float4(1, 2, 3, 4) * 2;
    SEE(sum.x + sum.y + sum.w); // 10
    int2 pairs[2] = {1, 2, 3, 4};
    SEE(pairs[one].x); // 3

    Grid grid;
    const Grid &seen = grid;
    grid(one, 0) = 7;
    SEE(seen[Grid::Place{1, 0}] + seen[{0, 1}] + grid(1, 1)); // 9
    SEE(grid.kind() * 10 + seen.kind());                      // 12
    SEE(Grid::CELLS + grid.side + sizeof(Grid::value_type));  // 10

    Counter counter;
    SEE(counter++ + 1);      // 11
    SEE(counter ? 1 : 0);    // 0
    SEE(++counter * 2);      // 28
    SEE(!counter);           // 0
    Counter partly = {5};
    SEE(partly.count + partly.step + Counter{}.count); // 17

    Square square(one + 2);
    Shape sliced = square;
    SEE(square.describe());                              // 412
    SEE(id_of(square) + id_at(&square) + sliced.id);     // 12
    SEE(id_of(9));                                       // 9
    SEE(sizeof(Tag) * 100 + sizeof(Tagged));             // 104

    Copied first;
    Copied second = first;
    SEE(generation_of(second)); // 2
    first = second;
    SEE(first.generation); // 11
    Holder holder;
    Holder copy = holder;
    holder = copy;
    SEE(holder.parts[1].generation + holder.where.x); // 11

    Colour colour;
    colour.red = 3;
    colour.channels[1] = 4;
    SEE(colour.channels[0] * 10 + colour.green); // 34
    SEE(sizeof(Node) + sizeof(Small));           // 40
    Row rows[2] = {};
    (one ? rows[1] : rows[0]).items[1] = 9;
    SEE(rows[1].items[1]); // 9
    Outer::Inner inner = {one, Outer::count};
    auto &[left, right] = inner;
    const auto [column, row] = make_int2(10, 20);
    right += row;
    SEE(inner.sum() + left + column); // 36
    struct Local {
        __device__ int operator()(int x) const { return x * 3; }
    };
    SEE(Local()(one)); // 3
}
