/* Pointers that GLSL must tag, unions as values, and goto. Compiled as host C too. */
#ifndef PUT
#define PAIR(opencl, c) opencl
#define ROW 128
#define PUT(value) (out[at++] = (value))
#endif
/* NOLINTBEGIN: these are written as users write. */

typedef struct {
    int *data;
    int stride;
} view;

static int *element(view v, int index)
{
    return v.data + index * v.stride;
}

static void swap_pointers(int **a, int **b)
{
    int *old = *a;
    *a = *b;
    *b = old;
}

static int *smaller(int *a, int *b)
{
    return *a < *b ? a : b;
}

static int total(const int *values, int count)
{
    int sum = 0;
    while (count-- > 0) {
        sum = sum * 3 + *values++;
    }
    return sum;
}

static int advanced(int *state)
{
    return *state += 7;
}

static int added(int *state, int change, int *optional)
{
    if (optional) {
        *optional = change;
    }
    return *state += change;
}

kernel void choices(global const int *in, global long *out)
{
    int at = get_global_id(0) * ROW;
    int a = in[2 * get_global_id(0)] % 1000, b = in[2 * get_global_id(0) + 1] % 1000;
    int ping[4] = {a, b, 3, 4}, pong[4] = {0};
    int *from = ping, *to = pong;
    for (int round = 0; round < (a & 3); round++) {
        for (int i = 0; i < 4; i++) {
            to[i] = from[i] + from[(i + 1) % 4];
        }
        int *old = from;
        from = to, to = old;
    }
    PUT(total(from, 4)), PUT(total(to + 1, 3)), PUT(from == ping), PUT(to != from);
    swap_pointers(&from, &to);
    *from++ += 5;
    (*from)++;
    PUT(total(ping, 4)), PUT(total(pong, 4)), PUT(from - (a & 1 ? ping : pong));

    int x = a, y = b;
    *smaller(&x, &y) = 1;
    *(b & 1 ? &x : &pong[2]) -= 2;
    PUT(x), PUT(y), PUT(pong[2]);

    int *both[3] = {ping, pong + 1};
    PUT(both[2] == 0), PUT(both[b & 1][1]);
    both[a & 1] += 1;
    PUT(*both[0]), PUT(*both[1]);
    view views[2] = {{ping, 1}, {pong, 2}};
    view chosen = views[b & 1];
    *element(chosen, 1) = 99;
    PUT(total(ping, 4)), PUT(total(pong, 4));

    global const int *row = in, *before = 0;
    for (int i = 0; i < 3; i++, row++) {
        global const int *seen = before;
        PUT(seen ? *seen : -1);
        before = row;
    }
    global const char *bytes =
        a & 1 ? (global const char *)in : (global const char *)(out + at - 1);
    PUT(bytes[1]);

    int state = a;
    PUT(added(&state, advanced(&state), 0));
    if (a > 1000) {
        ping[4] = pong[-1];
    }
    int square[2][2] = {{a, b}, {1, 2}}, pair[2] = {5, 6};
    for (int i = 0; i < 4; i++) {
        PUT(i > (a & 1) ? ping[i - 1] : 0), PUT(PAIR(square[0][i], square[i / 2][i % 2]));
    }
    int *either = a & 1 ? ping : pair;
    PUT(a & 1 ? either[3] : either[1]);

    int found, next = get_global_id(0);
    do {
        found = in[next++];
    } while (found % 4 != 3 && next < 100);
    PUT(found);
    while ((found = in[next++]) % 3 != 0 && next < 120) {
    }
    PUT(found);
    for (next = get_global_id(0) % 8; in[next] != 7;) {
        next++;
    }
    PUT(in[next]);
}

typedef union {
    float real;
    int bits;
    short halves[2];
} word;

typedef struct {
    char kind;
    union {
        char letters[3];
        uchar first;
    } tag;
    word value;
} variant;

constant int patterns[] = {0x01020304, -2};

static word negated(word w)
{
    w.bits ^= 1 << 31;
    return w;
}

kernel void unions(global const int *in, global long *out)
{
    int at = get_global_id(0) * ROW;
    int a = in[2 * get_global_id(0)];
    word first = {1.5f}, second = negated(first);
    first = a & 1 ? second : first;
    PUT(first.bits), PUT(negated(second).halves[1]), PUT((word){2.0f}.bits);
    variant list[2] = {{1, {{2, 3, 4}}, {0.5f}}};
    list[1] = list[0];
    list[1].tag.first = a;
    list[0].tag = list[1].tag;
    PUT(list[0].tag.letters[0]), PUT(list[0].tag.letters[2]), PUT(list[1].value.bits);
    *(global variant *)(out + at++) = list[1];
    PUT(PAIR(((constant char *)patterns), ((const char *)patterns))[a & 7]);
}

kernel void jumps(global const int *in, global long *out)
{
    int at = get_global_id(0) * ROW;
    int a = in[2 * get_global_id(0)] & 31, sum = 0;
    if (a == 0) {
        goto done;
    }
    int step = 2;
    const view passed = {&step, 1};
    for (int i = 0; i < 4; i++) {
        for (int k = 0; k < 4; k++) {
            switch (i * 4 + k - a) {
            case 0:
                goto found;
            case -3:
                goto next_row;
            }
            sum += k;
        }
        sum *= 3;
    next_row:
        sum++;
    }
    sum = -sum;
found:
    PUT(sum);
again:
    sum += step;
    while (a > 3) {
        if (--a % 5 == 0) {
            goto again;
        }
        if (a == 21) {
            goto done;
        }
    }
    PUT(*element(passed, 0));
    switch ((long)a << 32) {
        int late;
    case 0:
    case 3L << 32:
        late = 7;
        sum += late;
    case 2:
        sum++;
        break;
    default:
        sum--;
    }
done:
    PUT(sum), PUT(a);
}
/* NOLINTEND */
