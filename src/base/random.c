#include "base/random.h"

kr_random kr_random_start(uint64_t seed, uint64_t sequence)
{
    kr_random mixer = {seed};
    mixer.state = kr_random_bits(&mixer) ^ sequence;
    return (kr_random){kr_random_bits(&mixer)};
}

uint64_t kr_random_below(kr_random *random, uint64_t limit)
{
    return kr_random_bits(random) % limit;
}

void kr_random_order(kr_random *random, size_t *order, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t other = kr_random_below(random, i + 1);
        order[i] = i;
        order[i] = order[other];
        order[other] = i;
    }
}
