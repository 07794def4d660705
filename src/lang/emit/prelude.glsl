// What ports to GLSL may call. A port gets each function that it names. A blank line ends one.

int kr_signed_high_product(int a, int b)
{
    int high, low;
    imulExtended(a, b, high, low);
    return high;
}

uint kr_unsigned_high_product(uint a, uint b)
{
    uint high, low;
    umulExtended(a, b, high, low);
    return high;
}

// Mesa 22 compares int64_t(x) with a constant as if x had no sign.
int64_t kr_sign_extend(int x)
{
    return (int64_t(x >> 31) << 32) | int64_t(uint(x));
}

void kr_global_barrier()
{
    groupMemoryBarrier();
    barrier();
}

// A driver that has cut a loop short cuts this one too. No compiler knows its bound.
void kr_probe_loops()
{
    uint turns = kr_watch[1];
    uint marks = 0u;
    for (uint turn = 0u; turn < turns; turn++) {
        marks = marks * 2u + 1u;
    }
    if (marks != (1u << turns) - 1u) {
        kr_watch[0] = 1u;
    }
}

// Items that have returned go on meeting the others' barriers, or llvmpipe would end them all.
void kr_wait_for_group()
{
    atomicAdd(kr_finished_items, 1u);
    do {
        barrier();
    } while (kr_finished_items < gl_WorkGroupSize.x * gl_WorkGroupSize.y * gl_WorkGroupSize.z);
}
