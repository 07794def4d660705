#include "header.h"
#define N (TUNED * 2)
#ifndef M
#define M(x, ...) JOIN(x, __VA_ARGS__)
#elif 1 / 0
#error no
#endif
__kernel void k(__global pair *M(p, 1))
{
    _Pragma("unroll") for (int i = 0; i < N; i++) p1[i].x = __LINE__ + 'a';
}
