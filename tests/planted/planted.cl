/* The faults are in the order of the choices in planted.c. */
enum {
    NONE,
    WRONG,
    NOTHING,
    NOT_A_NUMBER,
    OVERRUN,
    ENDLESS
};

__kernel void affine(__global float *x, __global float *y, uint n, uint fault)
{
    uint i = get_global_id(0);
    if (i >= n || fault == NOTHING) {
        return;
    }
    float value = 2 * x[i] + 1;
    if (i == n - 1) {
        value = fault == WRONG ? value + 0.001f : fault == NOT_A_NUMBER ? NAN : value;
        if (fault == OVERRUN) {
            y[n] = x[n];
        }
        while (fault == ENDLESS && value > 0) {
            value = fabs(value) + 1;
            y[i] = value;
        }
    }
    y[i] = value;
}
