#version 450
// examples/search.cu, ported directly.
#ifdef VULKAN
#define SCALARS layout(push_constant) uniform Scalars
#else
#define SCALARS layout(std140, binding = 0) uniform Scalars
#endif

layout(local_size_x = 256) in;
SCALARS { int n; int degree; int level; };
layout(std430, binding = 0) readonly buffer Neighbours { int neighbours[]; };
layout(std430, binding = 1) buffer Levels { int levels[]; };
layout(std430, binding = 2) buffer Grew { int grew; };

void main()
{
    int node = int(gl_GlobalInvocationID.x);
    if (node >= n || levels[node] != level) {
        return;
    }
    for (int edge = node * degree; edge < (node + 1) * degree; edge++) {
        int other = neighbours[edge];
        if (levels[other] < 0) {
            levels[other] = level + 1;
            grew = 1;
        }
    }
}
