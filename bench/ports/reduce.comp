#version 450
// examples/reduce.cl, ported directly.
#ifdef VULKAN
#define SCALARS layout(push_constant) uniform Scalars
#else
#define SCALARS layout(std140, binding = 0) uniform Scalars
#endif

layout(local_size_x = 256) in;
SCALARS { uint n; };
layout(std430, binding = 0) readonly buffer Values { float values[]; };
layout(std430, binding = 1) buffer Sums { float sums[]; };
shared float scratch[256];

void main()
{
    uint item = gl_LocalInvocationID.x;
    float sum = 0;
    for (uint i = gl_GlobalInvocationID.x; i < n; i += gl_NumWorkGroups.x * gl_WorkGroupSize.x) {
        sum += values[i];
    }
    scratch[item] = sum;
    barrier();
    for (uint span = gl_WorkGroupSize.x / 2; span > 0; span /= 2) {
        if (item < span) {
            scratch[item] += scratch[item + span];
        }
        barrier();
    }
    if (item == 0) {
        sums[gl_WorkGroupID.x] = scratch[0];
    }
}
