#version 450
// examples/heat.cl, ported directly.
#ifdef VULKAN
#define SCALARS layout(push_constant) uniform Scalars
#else
#define SCALARS layout(std140, binding = 0) uniform Scalars
#endif

layout(local_size_x = 32, local_size_y = 8) in;
SCALARS { int n; float rate; };
layout(std430, binding = 0) readonly buffer Before { float before[]; };
layout(std430, binding = 1) buffer After { float after[]; };

void main()
{
    int x = int(gl_GlobalInvocationID.x);
    int y = int(gl_GlobalInvocationID.y);
    if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) {
        return;
    }
    int i = y * n + x;
    float around = before[i - 1] + before[i + 1] + before[i - n] + before[i + n];
    after[i] = before[i] + rate * (around - 4 * before[i]);
}
