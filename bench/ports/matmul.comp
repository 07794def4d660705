#version 450
// examples/matmul.cu, ported directly.
#ifdef VULKAN
#define SCALARS layout(push_constant) uniform Scalars
#else
#define SCALARS layout(std140, binding = 0) uniform Scalars
#endif
#define TILE 16

layout(local_size_x = TILE, local_size_y = TILE) in;
SCALARS { int n; };
layout(std430, binding = 0) readonly buffer A { float a[]; };
layout(std430, binding = 1) readonly buffer B { float b[]; };
layout(std430, binding = 2) buffer C { float c[]; };
shared float a_tile[TILE][TILE];
shared float b_tile[TILE][TILE];

void main()
{
    int x = int(gl_LocalInvocationID.x);
    int y = int(gl_LocalInvocationID.y);
    int column = int(gl_GlobalInvocationID.x);
    int row = int(gl_GlobalInvocationID.y);
    float sum = 0;
    for (int first = 0; first < n; first += TILE) {
        a_tile[y][x] = row < n && first + x < n ? a[row * n + first + x] : 0;
        b_tile[y][x] = column < n && first + y < n ? b[(first + y) * n + column] : 0;
        barrier();
        for (int k = 0; k < TILE; k++) {
            sum += a_tile[y][k] * b_tile[k][x];
        }
        barrier();
    }
    if (row < n && column < n) {
        c[row * n + column] = sum;
    }
}
