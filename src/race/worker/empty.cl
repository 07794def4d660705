/* Does nothing, so that its time is that of a launch. The store keeps it from being dropped. */
__kernel void empty_kernel(__global uint *flag, uint wanted)
{
    if (wanted != 0) {
        flag[0] = wanted;
    }
}
