import numpy as np


def show(*arrays):
    for a in arrays:
        print(a.shape, a.strides, a.dtype)


x = np.ones((2, 3, 4), "f4").transpose(2, 0, 1)
show(np.apply_along_axis(np.sum, 1, x), np.apply_along_axis(np.diag, 0, x), np.apply_over_axes(np.sum, x, [0, -1]))
show(np.vectorize(lambda v: v * 2)(x), np.vectorize(max, otypes=[int])(x, x[0]), np.polyval([1, 2], x))
show(np.piecewise(x, [x < 0], [np.negative, 1]), np.fromfunction(lambda i, j: i + j, (2, 3)))
show(np.fromiter(range(5), "i2", 3), *np.diag_indices_from(np.eye(2)))
show(np.einsum(x, [2, 0, 1]), np.einsum(x, [..., 1], x[0].T, [1, 2], [2, ...]))
show(np.polyfit([0, 1, 2], [1.0, 2, 4], 1))
show(np.einsum("abb,->ab", np.ones((2, 3, 3), order="F"), np.ones(()), order="A"), np.percentile(x, x[:, 0]))
print(np.can_cast("i4", "f4"), np.can_cast(x, "c8"), np.dtype("f"), np.dtype(">H"))
print(np.put_along_axis(x, np.zeros((4, 1, 3), int), 2, 1), list(np.ndindex(2, 1)), np.iscomplexobj(x))
print(np.result_type(x, 1.5), np.promote_types("i4", "f4"))
print(np.issubdtype(x.dtype, np.floating), np.issubdtype("i4", int))

rng = np.random.default_rng(0)
show(rng.random((2, 3), np.float32), rng.normal(x), rng.integers(5, size=3), rng.poisson(1, (2, 2)))
show(rng.permutation(x), rng.choice(x[0, 0], (2, 2)), np.random.permutation(4), np.random.RandomState(0).randn(2))
for fails in (lambda: np.apply_along_axis(np.sum, 3, x), lambda: rng.choice(2, 3, False), lambda: rng.normal(x, 1, 2)):
    try:
        fails()
    except ValueError:
        print("rejected")
show(np.unwrap(np.ones(3, "i1"), period=360.0), np.linalg.pinv(np.ones((0, 3)), hermitian=True))
try:
    np.linalg.pinv(np.ones((2, 3)), hermitian=True)
except ValueError:
    print("not square")

print(np.size(x), np.size(x, -1), np.size([[1, 2]], 1))
show(np.delete(np.ones(9), [1, -8, 3, 1]))
for fails in (lambda: np.allclose(np.ones(3), np.ones(4)), lambda: np.pad(x, 1.5)):
    try:
        fails()
    except (ValueError, TypeError) as error:
        print(type(error).__name__)
print(np.roll(np.arange(5), 1.7), np.roll(np.arange(5), shift=-3 / 2), np.roll(np.arange(5), np.float64(2)))
print(np.roll(np.ones((2, 3)).T, (1.5, 2), (0, 1)).strides)
print(np.dot((), 2).dtype, np.inner(True, [[]]).dtype, np.vdot(np.ones(0, "f4"), []).dtype, np.dot((), ()).dtype)
