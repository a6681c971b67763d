"""PyTorch's statistics, searches, gathers, scatters and rearrangements.

Each line of the tables is a call. Its fields in braces are drawn by `Draw`.
"""

import math
from dataclasses import replace
from typing import Any

import torch

from .dice import Dice, Shape
from .sources import arithmetic_dtype, operand, source
from .spelling import Op

# A leading * leaves the call out of the profiler's count: it clones its result, or tlayout does not count its copies.
# Names that | separates are drawn from. A dot marks a method, and the rest are functions.
CALLS = """
nansum|nanmean($, {dims}, {flag})
nansum|nanmean|count_nonzero|median|nanmedian|msort|trace($)
*nansum|nanmean($, {dim}, dtype=torch.{dtype})
count_nonzero($, {dims})
.sum_to_size({smaller})
aminmax($, dim={dim_or_none}, keepdim={flag})[{pick}]
*var_mean|std_mean($, {dims}, {flag}, {flag})[{pick}]
*var_mean|std_mean($, correction=0, keepdim={flag})[{pick}]
*var|std($, {flag})
*var_mean|std_mean($, {flag})[{pick}]
median|nanmedian|mode($, {dim}, {flag})[{pick}]
kthvalue($, {small}, {dim}, {flag})[{pick}]
*quantile|nanquantile($, {levels}, {dim_or_none}, {flag}, interpolation={interpolation})
cummax|cummin($, {dim})[{pick}]
hash_tensor($, {dims}, keepdim={flag})
hash_tensor($)
*any|all($, (), {flag})
*vander($, {small}, {flag})
.fill_diagonal_({number})
logcumsumexp($, {dim})
.cumsum_|cumprod_({dim})
.tril_|triu_()
*cov|corrcoef($)
*.renorm|renorm_({small}, {dim}, 0.5)
*norm($, 2, {dims}, {flag}, dtype=torch.{dtype})
*norm($, 'nuc', {two_dims}, {flag})
searchsorted($, {searched}, right={flag}, out_int32={flag})
searchsorted($, {searched}, side='left', sorter={same_index})
bucketize($, {vector})
*isin($, {anything})
isin($, {number})
nonzero_static($, size={small})
histc($, {small}, {number}, {number})
histogram($, {small}, density={flag})[{pick}]
histogram($, {vector}, weight={same})[{pick}]
*unique|unique_consecutive($, return_inverse={flag}, return_counts=True, dim={dim})[{pick}]
bincount($, minlength={small})
bincount($, {partner})
diff($, {positive}, {dim})
*diff($, {small}, {dim}, {entries}, {entries})
*gradient($, dim={dim}, edge_order={positive})[0]
*gradient($, spacing=2.0)[-1]
*gradient($, spacing=[{coordinates}], dim={dim}, edge_order={positive})[0]
trapezoid|cumulative_trapezoid($, dx=2, dim={dim})
trapezoid|cumulative_trapezoid($, {coordinates}, dim={dim})
trapezoid|cumulative_trapezoid($, {partner}, dim={dim})
.scatter|scatter_({dim}, {within}, {same}, reduce='add')
.scatter|scatter_({dim}, {within}, 2, reduce='multiply')
.scatter_add|scatter_add_({dim}, {within}, {same})
*.scatter_reduce|scatter_reduce_({dim}, {within}, {same}, {reduction}, include_self={flag})
.index_add|index_add_|index_copy|index_copy_({dim}, {listed}, {entries})
*.index_reduce|index_reduce_({dim}, {listed}, {entries}, {reduction}, include_self={flag})
*.index_fill({dim}, {listed}, {number})
.index_fill_({dim}, {listed}, {number})
*.index_put(({listed},), {put_values}, {flag})
.index_put_(({listed},), {put_values}, {flag})
*.index_put|index_put_(({position}, {listed}), {one}, {flag})
*.index_put|index_put_(({position},), {anything}, {flag})
*.index_put|index_put_(({mask},), {one}, {flag})
*.put({same_index}, {regrouped}, {flag})
.put_({same_index}, {regrouped}, {flag})
*.masked_scatter({mask}, {same})
.masked_scatter_({mask}, {same})
*index_select($, {dim}, {listed})
*take($, {within})
*take_along_dim($, {within}, {dim_or_none})
unravel_index($, (3, 4, 2))[{pick}]
*select_scatter($, {selected}, {dim}, 0)
*slice_scatter($, {entries}, {dim}, 0, {count})
*diagonal_scatter($, {diagonal})
*as_strided_scatter($, {vector}, ({count},), ({small},))
*fliplr|flipud|diag|diagflat($)
*rot90($, {number_of_turns}, {two_dims})
diag_embed($, {offset}, {new_dim}, {new_dim})
block_diag($, {anything}, {vector})
*column_stack|row_stack([$, {same}])
*cartesian_prod($, {vector})
*combinations($, {small}, {flag})
broadcast_tensors($, {partner})[0]
atleast_1d|atleast_2d|atleast_3d($, {anything})[0]
atleast_1d|atleast_2d|atleast_3d([$, {anything}])[0]
unsafe_split|unsafe_chunk($, {small}, {dim})[0]
*split_with_sizes|split_with_sizes_copy($, {sections}, {dim})[{pick}]
tensordot($, {same}, ({dims_list}, {dims_list}))
tensordot($, {partner}, {small})
inner|kron($, {partner})
alias_copy|detach_copy|t_copy|squeeze_copy|view_as_real_copy|view_as_complex_copy($)
permute_copy($, {permutation})
transpose_copy($, {dim}, {new_dim})
squeeze_copy|unsqueeze_copy($, {dim})
expand_copy($, {larger})
view_copy($, {regrouping})
diagonal_copy($, {offset}, {dim}, {new_dim})
select_copy($, {dim}, {offset})
slice_copy($, {dim}, {offset}, None, {small})
*narrow_copy($, {dim}, {offset}, {small})
unfold_copy($, {dim}, {small}, {positive})
as_strided_copy($, ({count},), ({small},))
*unbind_copy($, {dim})[0]
*split_copy($, {small}, {dim})[0]
""".strip().splitlines()


class Draw(dict[str, object]):
    """The arguments of one call. `dim`, `count` and `dims_list` are drawn once, and the others fit them."""

    def __init__(self, dice: Dice, x: torch.Tensor) -> None:
        self.dice, self.shape, self.rank = dice, tuple(x.shape), x.ndim
        self.own_dtype = str(x.dtype).removeprefix("torch.")
        self.along, self.length = dice.dim(x.ndim), dice.size()
        self.at = self.along % max(x.ndim, 1)
        self.size = self.shape[self.at] if x.ndim else 1
        super().__init__(dim=self.along, count=self.length, dims_list=list(dice.dims(x.ndim)))

    def __missing__(self, name: str) -> Any:
        dice, shape, rank = self.dice, self.shape, self.rank
        before, after = shape[: self.at], shape[self.at + 1 :]
        cut = dice.randint(0, self.size)
        return {
            "flag": lambda: dice.chance(0.5),
            "pick": lambda: dice.randint(0, 1),
            "small": lambda: dice.between(0, 2) if dice.chance(0.3) else dice.randint(1, 2),
            "positive": lambda: dice.randint(1, 2),
            "offset": lambda: dice.randint(-2, 2),
            "number": lambda: dice.choice((0, 0, 1, 2.5)),
            "number_of_turns": lambda: dice.randint(-5, 5),
            "dtype": lambda: arithmetic_dtype(dice, "torch"),
            "dims": lambda: dice.dims(rank),
            "two_dims": lambda: dice.dims(rank, 2),
            "new_dim": lambda: dice.dim(rank + 1),
            "dim_or_none": lambda: dice.choice((None, self.along, self.along)),
            "permutation": lambda: dice.permutation(rank),
            "smaller": lambda: dice.shrink(shape),
            "larger": lambda: tuple(max(size, 0) for size in dice.stretch(shape)),
            "regrouping": lambda: dice.regroup(shape),
            "sections": lambda: (cut, dice.near(self.size - cut)),
            "reduction": lambda: repr(dice.choice(("sum", "prod", "mean", "amax", "amin"))),
            "interpolation": lambda: repr(dice.choice(("linear", "lower", "higher", "midpoint", "nearest"))),
            "levels": lambda: dice.choice((0.5, dice.near(1), self.ones(()), self.ones((self.length,)))),
            "one": lambda: self.ones(()),
            "same": lambda: self.ones(shape),
            "partner": lambda: self.ones(dice.shrink(shape)),
            "anything": lambda: self.ones(dice.shape(dice.randint(0, 2))),
            "vector": lambda: self.ones((self.length,)),
            "coordinates": lambda: self.ones((self.size,)),
            "regrouped": lambda: self.ones(tuple(dice.factors(math.prod(shape), 2))),
            "searched": lambda: self.ones((*shape[:-1], self.length)),
            "entries": lambda: self.ones((*before, self.length, *after) if rank else ()),
            "selected": lambda: self.ones(before + after),
            "diagonal": lambda: self.ones((*shape[2:], min(shape[:2], default=1))),
            "put_values": lambda: self.ones(dice.shrink((self.length, *shape[1:]))),
            "mask": lambda: operand(dice, "torch", dice.shrink(shape), "bool"),
            "position": lambda: self.indices(()),
            "listed": lambda: self.indices((self.length,)),
            "same_index": lambda: self.indices(shape),
            "within": lambda: self.indices(dice.shrink(shape) if dice.chance(0.2) else shape),
        }[name]()  # type: ignore[no-untyped-call]

    def ones(self, shape: Shape) -> str:
        dtype = arithmetic_dtype(self.dice, "torch") if self.dice.chance(0.08) else self.own_dtype
        return operand(self.dice, "torch", shape, dtype)

    def indices(self, shape: Shape) -> str:
        """Zeros, which are in range wherever any index is."""
        dtype = self.dice.choice(("int64",) * 6 + ("int32",))
        return operand(self.dice, "torch", shape, dtype).replace("torch.ones", "torch.zeros")


def first(dice: Dice) -> Op:
    shape, dtype = dice.shape(dice.choice((0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 4))), arithmetic_dtype(dice, "torch")
    while (op := source(dice, "torch", shape, dtype)).python.startswith("torch.empty"):
        pass  # some of these ops reject NaN, or read the values as indices
    return op


def _depends_on_kernel(line: str, x: torch.Tensor) -> bool:
    """Whether the call is one on an empty tensor that only some kernels reject, for which tlayout has no rule."""
    parts = ["index_add", "index_reduce", "{position}"]
    parts += ["tensordot", "inner"] if x.dtype == torch.bool else ["'nuc'"] if x.element_size() == 2 else []
    return x.numel() == 0 and any(part in line for part in parts)


def random_op(dice: Dice, x: torch.Tensor) -> Op:
    line = dice.choice([line for line in CALLS if not _depends_on_kernel(line, x)])
    names, _, arguments = line.lstrip("*.").partition("(")
    owner = "$" if line.lstrip("*").startswith(".") else "torch"
    op = Op(None, f"{owner}.{dice.choice(names.split('|'))}({arguments.format_map(Draw(dice, x))}")
    # Kernels convert the results of sums of 16-bit floats, and copy those of complex numbers.
    # The profiler's count leaves out 0-d results.
    counted = not x.is_complex() and x.element_size() != 2 and not ("_copy" in names and (x.ndim < 2 or x.numel() == 1))
    return replace(op, profiled=counted and not line.startswith("*"))
