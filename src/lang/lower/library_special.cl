/* The error and gamma functions, and their kin. It continues library_reals.cl.
 * Each polynomial is a Chebyshev fit over the range that its comment gives. */

/* Three more terms of a polynomial in t, highest first. The casts spare a float any double. */
#define TERMS(a, b, c) ((T)(a) + t * ((T)(b) + t * ((T)(c) + t * sum)))

/* ---- The error function ---- */

/* erfc(x) * exp(x^2), for x of 0 or more. */
T scaled_erfc(T x)
{
    T t = 8 / (4 + x) - 1;
    T sum = 0;
    sum = TERMS(-1.8056061492473583e-10, 3.0140315157436666e-10, 1.9860046213777095e-11);
    sum = TERMS(3.062640513773187e-8, 7.9553047692373169e-11, -3.8163851917190943e-9);
    sum = TERMS(-3.5587254786027526e-7, -2.1090510064839227e-7, 1.8585380713762559e-8);
    sum = TERMS(-9.0854745393357424e-7, 4.7151559674027647e-6, 1.1730894595205768e-6);
    sum = TERMS(7.023971404404157e-5, -0.00011376324412131493, -4.4203188956167579e-5);
    sum = TERMS(0.0190953787258951, 0.00659251333528659, 0.001528013927356252);
    sum = TERMS(0.13521345782830899, 0.082712896969581062, 0.043502734309973777);
    sum = TERMS(0.27399891525012279, 0.2441371822702205, 0.19330217556630762);
    return 4 / (4 + x) * sum;
}

/* exp(factor * x^2), where the factor is a power of two. The square of `head` is exact. */
T exp_of_square(T factor, T x)
{
    T size = min(fabs(x), (T)50);
    T head = trunc(size * 64) / 64;
    T exact_rest = factor * (size - head) * (size + head);
    T exact_result = exp(factor * head * head) * exp(exact_rest);
    return exact_result;
}

T kr_erf_for_double(T x)
{
    T t = x * x;
    T sum = 0;
    sum = TERMS(9.3237235181530266e-11, -6.1967364287877e-12, 2.8067128195611262e-13);
    sum = TERMS(-1.6365768648832072e-7, 1.4806027146128752e-8, -1.2277734486795524e-9);
    sum = TERMS(0.00012055332978879484, -1.4925650236967502e-5, 1.6462110782018636e-6);
    sum = TERMS(-0.026866170645131219, 0.005223977625441674, -0.00085483270234030006);
    sum = TERMS(1.1283791670955126, -0.37612638903183752, 0.11283791670955126);
    return t > 1 ? copysign(1 - erfc(fabs(x)), x) : x * sum;
}

T kr_erfc_for_double(T x)
{
    T tail = scaled_erfc(fabs(x)) * exp_of_square(-1, x);
    return x < 0 ? 2 - tail : tail;
}

T kr_erfcx(T x)
{
    T tail = scaled_erfc(fabs(x));
    return x < 0 ? 2 * exp_of_square(1, x) - tail : tail;
}

T kr_normcdf(T x)
{
    T tail = scaled_erfc(fabs(x) * (T)M_SQRT1_2) * exp_of_square(-0.5f, x) / 2;
    return x > 0 ? 1 - tail : tail;
}

/* erfinv(x) / x to a float's precision, where w is -log(1 - x^2): up to 5, and up to 750. */
T inverse_erf_ratio(T w)
{
    T sum = 0;
    if (w < 5) {
        T t = w - 2.5f;
        sum = TERMS(-1.08617613e-8, 4.3406268e-10, 1.23465771e-10);
        sum = TERMS(-3.42626621e-6, 4.78689708e-7, 1.6503644e-8);
        sum = TERMS(-0.00125270796, 0.000218264125, -4.99600011e-6);
        sum = TERMS(1.50140935, 0.246640277, -0.00417732508);
        return sum;
    }
    T t = rsqrt(w) - 0.25f;
    sum = TERMS(-1902.03259, 3722.14971, 17829.786);
    sum = TERMS(32.1423081, 43.9219606, -613.832841);
    sum = TERMS(0.565473653, -0.530088815, 6.07205252);
    sum = TERMS(0.959945993, -0.198189123, 0.0805157042);
    return sum * sqrt(w);
}

/* Halley's step towards where erf is wanted, from Newton's. */
T halley_step(T guess, T newton_step)
{
    return guess - newton_step / (1 + guess * newton_step);
}

T kr_erfinv(T x)
{
    if (fabs(x) > 0.5f) {
        return copysign(erfcinv(1 - fabs(x)), x);
    }
    T guess = x * inverse_erf_ratio(-log1p(-x * x));
    return halley_step(guess, (erf(guess) - x) * exp(guess * guess) / (T)M_2_SQRTPI);
}

T kr_erfinv_for_float(T x)
{
    T exact_product = (1 - x) * (1 + x);
    return fabs(x) < 1    ? x * inverse_erf_ratio(-log(exact_product))
           : fabs(x) == 1 ? copysign(INFINITY, x)
                          : NAN;
}

T kr_erfcinv(T y)
{
    T tail = y > 1 ? 2 - y : y;
    if (!(tail > 0)) {
        return tail == 0 ? copysign((T)INFINITY, 1 - y) : NAN;
    }
    T size = (1 - tail) * inverse_erf_ratio(-log(tail * (2 - tail)));
    if (BITS == 64) {
        T growth = exp(size * size / 2);
        T exact_target = tail * growth * growth;
        T excess = tail < 0.5f ? exact_target - scaled_erfc(size)
                               : (erf(size) - (1 - tail)) * growth * growth;
        size = halley_step(size, excess / (T)M_2_SQRTPI);
    }
    return y > 1 ? -size : size;
}

T kr_normcdfinv(T p)
{
    return -(T)M_SQRT2 * erfcinv(2 * p);
}

/* ---- The gamma function ---- */

/* lgamma(2 + t), where |t| is 1/2 at most. */
T lgamma_near_two(T t)
{
    T sum = 0;
    sum = TERMS(9.2428522251622767e-7, -5.8112777689212462e-7, 2.7475390051909664e-7);
    sum = TERMS(-9.4562885151017192e-6, 4.3828545383846668e-6, -1.9743106888421067e-6);
    sum = TERMS(9.9457616921571331e-5, -4.4923727564247653e-5, 2.0506019701747619e-5);
    sum = TERMS(-0.0011927539009983087, 0.00050966951965266728, -0.00022315497746292723);
    sum = TERMS(0.02058080842778338, -0.0073855510289355447, 0.0028905103308659009);
    sum = TERMS(0.42278433509846714, 0.32246703342411322, -0.067352301053195639);
    return t * sum;
}

/* Stirling's series from 12 up, and below that the recurrence. */
T lgamma_of_positive(T x)
{
    if (x >= 12) {
        T t = 1 / (x * x);
        T sum = (T)1 / 156;
        sum = TERMS((T)-1 / 1680, (T)1 / 1188, (T)-691 / 360360);
        sum = TERMS((T)1 / 12, (T)-1 / 360, (T)1 / 1260);
        return (x - 0.5f) * (log(x) - 1) + (T)0.41893853320467274 + sum / x;
    }
    T whole = rint(x);
    T near_two = lgamma_near_two(x - whole);
    if (whole < 2) {
        return near_two - log1p(x - whole) - (whole == 0 ? log(x) : 0);
    }
    T product = 1;
    for (T step = 1; step < whole - 1; step++) {
        product *= x - step;
    }
    return near_two + log1p(product - 1);
}

/* By reflection, in which pi * r / sin(pi * r) is gamma(1 + r) * gamma(1 - r). */
T kr_lgamma(T x)
{
    T r = x - rint(x);
    if (!isfinite(x) || (x <= 0 && r == 0)) {
        return isnan(x) ? x : INFINITY;
    }
    if (x > 0) {
        return lgamma_of_positive(x);
    }
    T ratio = lgamma_near_two(r) + lgamma_near_two(-r) - log1p(-r * r);
    return ratio - log(fabs(r)) - log(-x) - lgamma_of_positive(-x);
}

/* The recurrence from near 2, which keeps a factorial exact. */
T kr_tgamma(T x)
{
    T whole = rint(x);
    if (isnan(x) || (x <= 0 && x == whole)) {
        return x == 0 ? copysign((T)INFINITY, x) : NAN;
    }
    if (fabs(x) > 200) {
        return x > 0 ? INFINITY : 0;
    }
    T exact_result = exp(lgamma_near_two(x - whole));
    for (T step = whole - 2; step > 0; step--) {
        exact_result *= x - step;
    }
    for (T step = 1 - whole; step >= 0; step--) {
        exact_result /= x + step;
    }
    return exact_result;
}
