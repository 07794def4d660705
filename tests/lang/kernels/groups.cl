/* What has no twin in host C: groups, atomics, arguments, and loops that a driver may cut. */

static uint group_and_count(uint axis)
{
    return get_group_id(axis) * 100 + get_num_groups(axis);
}

__kernel void cooperate(__global int *totals, __global uint *reversed, char step, float scale)
{
    __local uint ids[16];
    __local int count;
    uint item = get_local_id(0);
    ids[item] = get_global_id(0);
    if (item == 0) {
        count = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&count);
    reversed[get_global_id(0)] = ids[get_local_size(0) - 1 - item] * 1000 + group_and_count(0);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    atomic_add(totals, count * step);
    atomic_min(totals + 1, (int)(scale * item));
    atomic_sub(&totals[2], (int)get_global_size(0));
}

__kernel void spin(__global uint *state, uint turns)
{
    uint value = state[get_global_id(0)];
    for (uint i = 0; i < turns; i++) {
        value = value * 1664525 + (value >> 7);
    }
    state[get_global_id(0)] = value;
    if (turns > 0) {
        return;
    }
    state[get_global_id(0)] = 0;
}
