"""Writes random lines of Python that make, view, compute on and write to small tensors. Many of them raise."""

import math
import random
import re
from typing import Any

import torch

DTYPES = "bool uint8 int8 int16 int32 int64 int64 float16 float32 float32 float32 float64 float64".split()
EDGES = "0.0 float('-0.0') float('inf') -float('inf') 1e-4 1e8 1e6 1000.0".split()
EDGES += "127 -128 255 256 65504.0 16777217 1e16 1e-40".split()
LARGE = ((40,), (3, 30), (2, 2, 20), (1001,), (40, 30), (7, 8, 20), (2, 600), (1, 1, 1, 1, 1, 1, 25))

# In a template, {x} is a tensor, {y} another, and each other field is a method of Writer.
SOURCES = """
{lib}.{literal}({data}{dtype})
{lib}.{literal}({data}{dtype})
{lib}.{literal}({data}{dtype})
{lib}.{literal}({data})
{lib}.arange({count}{dtype}).reshape({counted})
{lib}.arange({count}{dtype}).reshape({counted})
({lib}.arange({count}{dtype}).reshape({counted}) - {small}) * {number}
{lib}.arange({small}, {small}, {small}{dtype})
{lib}.linspace({small}, {small}, {size}{dtype})
{lib}.{zeros|ones}({shape}{dtype})
{lib}.full({shape}, {number}{dtype})
{lib}.eye({size}{dtype})
"""
BOTH = """
{v} = {x}[{index}]
{v} = {x}[{index}]
{v} = {x}[{index}]
{x}[{index}] = {number}
{x}[{index}] = {number}
{x}[{index}] = {operand}
{x}[{index}] = {x}[{index}]
{x}[{index}] = {part}
{x}[{index}] {+|-|*}= {operand}
{x}[{x} {>|<|==} {small}] = {number}
{x}[{1:|:-1|::2|1:3}] {=|+=} {x}[{1:|:-1|::2|:2|1::2}]
{v} = {x} {operator} {operand}
{v} = {x} {operator} {operand}
{v} = {x} {operator} {operand}
{v} = {number} {operator} {x}
{v} = {x} {==|!=|<|<=|>|>=} {operand}
{x} {operator}= {operand}
{x} {operator}= {operand}
{v} = {-|+|~}{x}
{v} = {x} @ {y}
{v} = {x} @ {x}.{T|mT}
{v} = {lib}.{matmul|dot}({x}, {like})
{v} = {x}.{T|T.reshape(-1)|flatten()|ravel()|squeeze()|diagonal()|reshape(2, -1)}
{v} = {x}.view({dtype_name})
{v} = {lib}.{abs|negative|sign|floor|ceil|trunc|round|square|reciprocal|sqrt|exp|logical_not|bitwise_not}({x})
{v} = {lib}.{isnan|isinf|isfinite|zeros_like|ones_like|tril|triu}({x})
{v} = {lib}.{add|subtract|multiply|divide|true_divide|floor_divide|remainder|fmod|pow|maximum|minimum}({x}, {operand})
{v} = {lib}.{less|greater_equal|logical_and|logical_or|logical_xor|bitwise_and|bitwise_xor}({x}, {operand})
{v} = {lib}.where({x} > {small}, {operand}, {operand})
{v} = {x}.clip({operand}, {operand})
{v} = {x}.{sum|prod|mean|max|min|any|all|argmax|argmin}()
{v} = {lib}.{sum|prod|mean|amax|amin|any|all|argmax|argmin|cumsum|cumprod}({x}, {axis}{|, keepdims=True})
{v} = {x}.{sum|mean|cumsum}({axis}{dtype})
{v} = {x}.sum(({axis}, {axis}))
{v} = {lib}.{concatenate|stack}([{x}, {like}], {axis})
{v} = {lib}.{hstack|vstack|dstack}([{x}, {like}])
{v} = {lib}.roll({x}, {integer}{|, 0|, -1})
{v} = {lib}.{tile|flip}({x}, ({size},))
{v} = {x}[{x} {>|<|!=} {small}]
{v} = {lib}.{argwhere|unique}({x})
{v} = {lib}.where({x} > {small})[{0|-1}]
{v} = {lib}.unique({x}, return_inverse={True|False}, return_counts=True)[{0|1|-1}]
{v} = einops.{rearrange|repeat}({x}, {"a b -> (b a)"|"a ... -> ... a"|"a b ... -> b (... a)"})
{v} = einops.repeat({x}, {"a b -> (b c a)"|"a ... -> c ... a"|"a b -> (a c) b"}, c=2)
{v} = {lib}.full_like({x}, {number})
{v} = {lib}.broadcast_to({x}, (2, *{x}.shape))
"""
TORCH = """
{v} = torch.{Tensor|LongTensor|BoolTensor|HalfTensor}({data})
{v} = torch.rand({shape})
{v} = torch.tensor({data}, requires_grad=True)
{v} = {x}.{numpy()|detach()|clone()|contiguous()|float()|long()|bool()|half()|bfloat16()}
{v} = {x}.to({dtype_name})
{v} = {x}.{new_zeros|new_ones}({shape})
{v} = {x}.new_tensor({data})
{v} = {x}.as_strided(({size}, {size}), ({0|1|2}, {0|1|2}), {0|1})
{v} = {x}.unfold({axis}, 2, 1)
{v} = {x}.{add|sub|add_|sub_}({operand}, alpha={small})
{v} = {x}.{div|div_}({operand}, rounding_mode={"floor"|"trunc"|None})
{v} = {x}.{mul|pow|remainder|fmod|eq|lt|ge|clamp_min|clamp_max|logical_or|bitwise_left_shift}{|_}({operand})
{v} = {x}.{neg|abs|relu|floor|round|sqrt|sign|square|logical_not|sin}{|_}()
{v} = F.relu({x}{|, inplace=True})
{v} = {x}.clamp{|_}({min|max}={operand})
{v} = {x}.{fill_|copy_}({operand})
{v} = {x}.{zero_|uniform_}()
{v} = {x}.masked_fill{|_}({like} > {small}, {number})
{v} = {x}.where({like} != 0, {operand})
{v} = {x}.{max|min|sort}({axis})[{0|1}]
{v} = {x}.{max|min}({like})
{v} = {x}.argsort(dim={axis}, descending={True|False}, stable={True|False})
{v} = {x}.topk({size}, {axis}, {True|False})[{0|1}]
{v} = {x}.{tril|triu}({integer})
{v} = {x}.index_select({axis}, {positions})
{v} = {x}.gather({axis}, {position_grid})
{v} = {x}.{scatter|scatter_add}{|_}({axis}, {position_grid}, {operand})
{v} = {x}.{index_add|index_copy}{|_}(0, torch.tensor([{0|1}, {0|1}]), {x}[:2].flip(0))
{v} = {x}.repeat_interleave({size}, {axis})
{v} = {x}.repeat_interleave({positions}{|, 0|, -1})
{v} = {x}.{nonzero()|nonzero(as_tuple=True)[-1]|unique_consecutive()}
{v} = {x}.masked_select({part} > 0)
{v} = F.embedding({positions}, {x})
{v} = F.pad({x}, ({size}, {0|1}), {"reflect"|"replicate"|"circular"})
{v} = F.{pixel_shuffle|pixel_unshuffle}({x}.expand(4, 2, 2, *{x}.shape).flatten(2), 2)
{v} = F.dropout({x}, {0|0.5}, {True|False}, {True|False})
{v} = F.one_hot({positions}, 3)
{v} = F.pad({x}, ({integer}, {integer}){|, value=3})
{v} = torch.outer({x}.flatten(), {y}.flatten())
"""
NUMPY = """
{v} = np.random.rand({size})
{v} = np.eye({size}, {size}, {integer})
{v} = np.linspace({number}, {number}, {size}, endpoint={True|False})
{v} = torch.{from_numpy|tensor|as_tensor}({x})
{v} = {x}.astype({dtype_name})
{v} = {x}.{copy|ravel|flatten}({"C"|"F"|"K"})
{v} = {x}.reshape(-1, 2, order="F")
{v} = np.array([{x}, {like}]{dtype})
{v} = {x}{[::-1]|.real|.imag}
{v} = np.{rot90|ascontiguousarray|asfortranarray|atleast_2d}({x})
{v} = np.{rint|invert|positive|cumsum}({x})
{v} = np.{sort|argsort}({x}, {axis})
{v} = np.{power|mod|equal|not_equal}({x}, {operand})
{v} = np.repeat({x}, {size}, {axis})
{v} = np.pad({x}, {0|1|(1, 2)}{|, constant_values=3})
{v} = np.pad({x}, ({size}, {size}), {"edge"|"wrap"|"reflect"|"symmetric"|"mean"})
{v} = np.repeat({x}, [{size}, {0|1|2}]{|, 0|, -1})
{v} = np.{flatnonzero|nonzero}({x})[{0|-1}]
{v} = np.unique({x}, return_index=True)[1]
{v} = np.lib.stride_tricks.sliding_window_view({x}, 2, {axis}, writeable=True)
{x}.fill({number})
{x}[{index}] = {data}
"""


class Writer:
    def __init__(self, rng: random.Random, variables: dict[str, Any]) -> None:
        self.rng, self.variables = rng, variables
        self.is_torch = rng.random() < 0.55
        self.name = ""
        self.sizes: tuple[int, ...] = ()
        self.source_sizes: tuple[int, ...] = ()

    def line(self) -> str:
        templates = ["{v} = " + source for source in SOURCES.strip().split("\n")]
        self.source_sizes = self.random_sizes()
        if self.variables:
            self.name = self.rng.choice(list(self.variables))
            value = self.variables[self.name]
            self.is_torch, self.sizes = isinstance(value, torch.Tensor), tuple(value.shape)
            if self.rng.random() < 0.9:
                templates = (BOTH + (TORCH if self.is_torch else NUMPY).lstrip()).strip().split("\n")
        return self.fill(self.rng.choice(templates))

    def fill(self, template: str) -> str:
        def field(match: re.Match[str]) -> str:
            return self.rng.choice(match[1].split("|")) if "|" in match[1] else str(getattr(self, match[1])())

        return re.sub(r"\{(.*?)\}", field, template)

    def one_of(self, *templates: str) -> str:
        return self.fill(self.rng.choice(templates))

    def random_sizes(self) -> tuple[int, ...]:
        if self.rng.random() < 0.04:
            return self.rng.choice(LARGE)
        return tuple(self.size() for _ in range(self.rng.choice((0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4))))

    def nested(self, sizes: tuple[int, ...], item: str) -> str:
        if not sizes:
            return self.fill(item)
        return "[" + ", ".join(self.nested(sizes[1:], item) for _ in range(sizes[0])) + "]"

    def v(self) -> str:
        return f"v{len(self.variables)}"

    def x(self) -> str:
        return self.name

    def y(self) -> str:
        return self.rng.choice([n for n, v in self.variables.items() if isinstance(v, torch.Tensor) == self.is_torch])

    def lib(self) -> str:
        return "torch" if self.is_torch else "np"

    def literal(self) -> str:
        return "tensor" if self.is_torch else "array"

    def dtype_name(self) -> str:
        own = ["bfloat16"] if self.is_torch else ["uint16", "uint32", "uint64"]
        return f"{self.lib()}.{self.rng.choice(DTYPES + own)}"

    def dtype(self) -> str:
        return self.one_of("", ", dtype={dtype_name}")

    def operator(self) -> str:
        return self.rng.choice("+ + - - * * / / // // % % ** ** & | ^ << >>".split())

    def size(self) -> int:
        return 0 if self.rng.random() < 0.02 else self.rng.choice((1, 2, 2, 3, 3, 4, 5))

    def shape(self) -> tuple[int, ...]:
        return self.random_sizes()

    def count(self) -> int:
        return math.prod(self.source_sizes)

    def counted(self) -> tuple[int, ...]:
        return self.source_sizes

    def axis(self) -> int:
        return self.rng.randint(-len(self.sizes), max(len(self.sizes) - 1, 0))

    def integer(self) -> int:
        return self.rng.randint(-3, 5)

    def small(self) -> str:
        return self.one_of("{integer}", "{integer}", "{0.5|-1.5|2.0|0.25|0.1|3.0}")

    def decimal(self) -> float:
        return round(self.rng.uniform(-10, 10), self.rng.choice((0, 1, 2, 5, 12))) or 1.0

    def scaled(self) -> str:
        return f"{self.decimal():f}e{self.rng.choice((-30, -7, -5, -4, -3, 2, 3, 5, 7, 8, 10, 17, 110))}"

    def wide(self) -> int:
        return self.rng.randint(-100, 2 ** self.rng.choice((7, 12, 30, 62)))

    def edge(self) -> str:
        return self.rng.choice(EDGES)

    def number(self) -> str:
        return f"({self.one_of(*['{small}'] * 6, '{decimal}', '{decimal}', '{scaled}', '{wide}', '{edge}', 'True')})"

    def item(self) -> str:
        return self.rng.choice(("{integer}", "{small}", "{decimal}", "{scaled}", "{wide}", "{number}", "{True|False}"))

    def data(self) -> str:
        return self.nested(self.source_sizes if self.count() < 200 else (30,), self.item())

    def like(self) -> str:
        if math.prod(self.sizes) > 200 or self.rng.random() < 0.3:
            return self.y()
        return self.fill("{lib}.{literal}(" + self.nested(self.sizes, self.item()) + "{dtype})")

    def part(self) -> str:
        return self.fill("{lib}.{literal}(" + self.nested(self.sizes[-1:][:9], self.item()) + ", dtype={x}.dtype)")

    def operand(self) -> str:
        return self.one_of("{number}", "{number}", "{like}", "{like}", "{y}", "{lib}.{literal}({number}{dtype})")

    def positions(self) -> str:
        return f"torch.tensor({self.nested((self.size(),), '{0|1|2}')})"

    def position_grid(self) -> str:
        return f"torch.tensor({self.nested(tuple(min(size, self.size()) for size in self.sizes), '{0|1}')})"

    def index(self) -> str:
        items, length = [], self.size()
        for d, size in enumerate(self.sizes[: self.rng.randint(1, 4)]):
            array = self.nested(self.rng.choice(((length,), (length,), (2, 1), (1,))), "{0|1|-1}")
            mask = self.nested(self.sizes[d : d + self.rng.randint(1, 2)], "{True|False}") if size < 9 else ":"
            basic = ["{0|1|-1}", ":", "{|1|-2}:{|2|-1}:{|2|-1}", "{None|...}"]
            items.append(self.one_of(*basic * 2, array, array, mask, "{lib}.{literal}(" + array + ")", "{True|0|:}"))
        return ", ".join(items) or self.one_of("...", "None", "()", "True")
