"""The tensors that cases start from, and the second operands of ops."""

import math

import numpy as np

from .dice import Dice, Shape
from .spelling import Op

COMMON_DTYPES = ("bool", "uint8", "int8", "int16", "int32", "int64", "float16", "float32", "float64", "complex64")
SHARED_DTYPES = (*COMMON_DTYPES, "complex128", "uint16", "uint32", "uint64")
TORCH_DTYPES = (
    *SHARED_DTYPES,
    *("bfloat16", "complex32", "float8_e4m3fn", "float8_e5m2", "float8_e4m3fnuz", "float8_e5m2fnuz"),
)
# PyTorch has few kernels that compute on float8 or the wide unsigned integers.
ARITHMETIC_DTYPES = {"torch": (*COMMON_DTYPES, "complex128", "bfloat16"), "numpy": SHARED_DTYPES}
DEFAULT_DTYPE = {"torch": "float32", "numpy": "float64"}


def any_dtype(dice: Dice, framework: str) -> str:
    if dice.chance(0.45):
        return DEFAULT_DTYPE[framework]
    if dice.chance(0.7):
        return dice.choice(COMMON_DTYPES)
    return dice.choice(TORCH_DTYPES if framework == "torch" else SHARED_DTYPES)


def arithmetic_dtype(dice: Dice, framework: str) -> str:
    return "float32" if dice.chance(0.55) else dice.choice(ARITHMETIC_DTYPES[framework])


def source(dice: Dice, framework: str, shape: Shape, dtype: str) -> Op:
    """A tensor in some layout."""
    head = "x".join(map(str, shape)) if shape and dice.chance(0.8) else repr(shape)
    if dtype != DEFAULT_DTYPE[framework] or dice.chance(0.2):
        head += f" {dtype}"
    # Outside NumPy's own ops the strides of an empty array mean nothing, so it gets no odd ones.
    if shape and dice.chance(0.4) and (framework == "torch" or 0 not in shape):
        return _strided(dice, framework, head, shape, dtype)
    if framework == "numpy":
        if dice.chance(0.3):
            return Op(f"{head} order=F", f"np.ones({shape}, dtype=np.{dtype}, order='F')")
        return Op(head, f"np.ones({shape}, dtype=np.{dtype})")
    python = f"torch.ones({shape}{_torch_dtype(dtype)})"
    if len(shape) == 4 and dice.chance(0.3):
        fresh = f"torch.empty({shape}{_torch_dtype(dtype)}, memory_format=torch.channels_last)"
        return Op(f"{head} channels_last", fresh)
    return Op(head, python)


def operand(dice: Dice, framework: str, shape: Shape, dtype: str) -> str:
    """Python for a second tensor, which always holds ones."""
    while True:
        python = source(dice, framework, shape, dtype).python
        if not python.startswith("torch.empty"):
            return python


def _torch_dtype(dtype: str) -> str:
    return "" if dtype == DEFAULT_DTYPE["torch"] else f", dtype=torch.{dtype}"


def _strided(dice: Dice, framework: str, head: str, shape: Shape, dtype: str) -> Op:
    strides = dice.strides(shape)
    offset = length = 0
    if math.prod(shape):
        offset = dice.choice((0, 0, 0, 1, 2, 3, 4, 8))
        length = offset + 1 + sum((size - 1) * stride for size, stride in zip(shape, strides, strict=True))
    chain = f"{head} strides={strides}" + (f" offset={offset}" if offset else "")
    if framework == "torch":
        return Op(chain, f"torch.ones({length}{_torch_dtype(dtype)}).as_strided({shape}, {strides}, {offset})")
    byte_strides = tuple(stride * np.dtype(dtype).itemsize for stride in strides)
    storage = f"np.ones({length}, dtype=np.{dtype})" + (f"[{offset}:]" if offset else "")
    return Op(chain, f"np.lib.stride_tricks.as_strided({storage}, {shape}, {byte_strides})")
