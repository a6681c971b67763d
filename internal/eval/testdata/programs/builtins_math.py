# ruff: noqa: E501
import math


def raised(function, *args, **options):
    try:
        return function(*args, **options)
    except Exception as error:
        return type(error).__name__


print(math.pi, math.e, math.tau, math.inf, -math.inf)
print(math.floor(-2.5), math.ceil(-2.5), math.trunc(-2.5), math.ceil(7 / 2), math.floor(3), math.ceil(True))
print(math.sqrt(2), math.sqrt(16), math.isqrt(17), math.isqrt(2**62), math.cbrt(8), math.fabs(-2))
print(math.exp(1), math.exp(-20.5), math.exp(0), math.exp2(0.5), math.exp(-1000), math.pow(2, 0.1), math.pow(-2, 3))
print(math.log(10000), math.log(243) / math.log(3), math.log(8, 2), math.log(1000, 10), math.log(1), math.log1p(0.5))
print([math.log10(10**n) for n in range(0, 18, 3)], math.log2(1024), math.log2(3), math.log10(2), math.log(math.inf))
print(math.sin(1), math.cos(1), math.tan(1), math.sin(math.pi), math.cos(math.pi / 2), math.sin(-100), math.cos(0))
print(math.asin(0.3), math.acos(-1), math.atan(2), math.atan2(-1, -1), math.atan2(0, 0), math.atan(math.inf))
print([round(f(0.5), 12) for f in (math.sinh, math.cosh, math.tanh, math.asinh, math.atanh, math.erf, math.erfc)])
print([round(f(2.5), 12) for f in (math.acosh, math.gamma, math.lgamma, math.expm1)], math.gamma(6))
print(math.degrees(math.pi), math.radians(90), math.hypot(3, 4), math.hypot(1, 1, 1), math.dist((1, 1), (4, 5)))
print(math.copysign(2, -0.0), math.fmod(-7, 3), math.remainder(7, 4), math.modf(-2.5), math.frexp(12), math.ldexp(3, 4))
print(math.gcd(12, -18), math.gcd(), math.gcd(0, 0), math.gcd(8, 12, 6), math.lcm(4, 6), math.lcm(0, 3), math.lcm())
print(math.factorial(0), math.factorial(20), math.comb(60, 30), math.comb(3, 5), math.perm(5, 2), math.perm(4))
print(math.prod([]), math.prod((2, 3, 4)), math.prod([2.0], start=3), math.fsum([0.1] * 10), math.fsum([1e100, 1, -1e100]))
print(math.isnan(1.0), math.isinf(-math.inf), math.isfinite(3), math.isclose(1, 1 + 1e-10), math.isclose(0, 1e-10))
print(math.isclose(0, 1e-10, abs_tol=1e-9), math.isclose(math.inf, 1e308), math.ulp(1.0), math.nextafter(1, 2))
print([raised(f, -1) for f in (math.sqrt, math.log, math.log2, math.factorial, math.isqrt, math.acosh, math.gamma)])
print(raised(math.log, 0), raised(math.asin, 2), raised(math.sin, math.inf), raised(math.atanh, 1), raised(math.log, 2, 1))
print(raised(math.exp, 1000), raised(math.pow, 0, -1), raised(math.pow, -8, 0.5), raised(math.floor, math.inf))
print(raised(math.sqrt, "4"), raised(math.gcd, 1.0, 2), raised(math.fmod, 1, 0), raised(math.ceil, None))
