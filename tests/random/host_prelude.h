/* Makes a random program's CUDA spelling a program in the host's C or C++. It includes nothing, so
 * that the program's names are free. */
#ifdef __cplusplus
#define __global__ extern "C"
#else
#define __global__
#define bool _Bool
#define true 1
#define false 0
#endif
#define __device__ static
#define __shared__ static
#define __constant__ static const
#define __syncthreads()

#define VECTORS(name, T)                                                                           \
    typedef struct __attribute__((aligned(2 * sizeof(T)))) {                                       \
        T x, y;                                                                                    \
    } name##2;                                                                                     \
    typedef struct {                                                                               \
        T x, y, z;                                                                                 \
    } name##3;                                                                                     \
    typedef struct __attribute__((aligned(4 * sizeof(T)))) {                                       \
        T x, y, z, w;                                                                              \
    } name##4;                                                                                     \
    static inline name##2 make_##name##2(T x, T y)                                                 \
    {                                                                                              \
        name##2 made = {x, y};                                                                     \
        return made;                                                                               \
    }                                                                                              \
    static inline name##3 make_##name##3(T x, T y, T z)                                            \
    {                                                                                              \
        name##3 made = {x, y, z};                                                                  \
        return made;                                                                               \
    }                                                                                              \
    static inline name##4 make_##name##4(T x, T y, T z, T w)                                       \
    {                                                                                              \
        name##4 made = {x, y, z, w};                                                               \
        return made;                                                                               \
    }

VECTORS(char, signed char)
VECTORS(uchar, unsigned char)
VECTORS(short, short)
VECTORS(ushort, unsigned short)
VECTORS(int, int)
VECTORS(uint, unsigned)
VECTORS(longlong, long long)
VECTORS(ulonglong, unsigned long long)
VECTORS(float, float)

#define EXTREMES(least, most, T)                                                                   \
    static inline T least(T a, T b)                                                                \
    {                                                                                              \
        return a < b ? a : b;                                                                      \
    }                                                                                              \
    static inline T most(T a, T b)                                                                 \
    {                                                                                              \
        return a > b ? a : b;                                                                      \
    }

EXTREMES(min, max, int)
EXTREMES(umin, umax, unsigned)
EXTREMES(llmin, llmax, long long)
EXTREMES(ullmin, ullmax, unsigned long long)

#ifdef __cplusplus
extern "C" {
#endif
float fminf(float, float), fmaxf(float, float), fabsf(float), floorf(float), ceilf(float),
    truncf(float), rintf(float), roundf(float);
double fmin(double, double), fmax(double, double), fabs(double), floor(double), ceil(double),
    trunc(double), rint(double), round(double);

/* The test sets these before it runs an item. */
uint3 threadIdx, blockIdx, blockDim;
#ifdef __cplusplus
}
#endif
