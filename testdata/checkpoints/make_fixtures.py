"""Writes the checkpoint fixtures into files/, and records in expected.jsonl what the real loaders find in them.

Run it with PyTorch, NumPy and safetensors installed: python make_fixtures.py [FOLDER]
"""

import json
import math
import shutil
import struct
import sys
import warnings
import zipfile
from collections import OrderedDict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple
from unittest.mock import patch

import numpy as np
import safetensors.torch
import torch
from torch import nn

Named = Iterator[tuple[str, Any]]


class Pair(NamedTuple):
    first: torch.Tensor
    second: torch.Tensor


@dataclass(slots=True)
class Slotted:
    table: torch.Tensor


class Tagged(torch.Tensor):
    """A subclass with storage of its own."""


class TinyModel(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Embedding(10, 4)
        self.body = nn.Sequential(nn.Linear(4, 4), nn.BatchNorm1d(4))
        self.again = self.body[0]
        self.head = nn.Linear(4, 10, bias=False)
        self.head.weight = self.embed.weight


def zeros(*shape: int) -> torch.Tensor:
    return torch.zeros(shape)


def views() -> dict[str, torch.Tensor]:
    """One of each layout that a finding describes."""
    embed, flat, fused, shifted = zeros(10, 4), zeros(24), zeros(4, 6), zeros(10)
    return {
        "fc.weight": zeros(6, 8).T,
        "fc.bias": zeros(1000)[8:16],
        "conv.weight": zeros(4, 3, 2, 2).contiguous(memory_format=torch.channels_last),
        "permuted": zeros(2, 3, 4).permute(2, 0, 1),
        "every_other": zeros(4, 8)[:, ::2],
        "mask": zeros(5).expand(7, 5),
        "windows": zeros(9).unfold(0, 3, 2),
        "embed.weight": embed,
        "head.weight": embed,
        "flat.a": flat[:12].view(3, 4),
        "flat.b": flat[12:],
        "q": fused[:, :2],
        "k": fused[:, 2:4],
        "early": shifted[:6],
        "late": shifted[4:],
    }


def every_dtype() -> dict[str, torch.Tensor]:
    names = """bool uint8 int8 int16 int32 int64 uint16 uint32 uint64 float16 bfloat16 float32 float64 complex32
        complex64 complex128 float8_e4m3fn float8_e4m3fnuz float8_e5m2 float8_e5m2fnuz float8_e8m0fnu
        float4_e2m1fn_x2 bits8 bits16 bits1x8 bits2x4 bits4x2"""
    return {name: torch.zeros(2, 16, dtype=torch.uint8).view(getattr(torch, name)) for name in names.split()}


def training_checkpoint() -> dict[Any, Any]:
    model = nn.Linear(2, 3)
    optimizer = torch.optim.Adam(model.parameters())
    model(zeros(1, 2)).sum().backward()
    optimizer.step()
    tagged = zeros(2).as_subclass(Tagged)
    vars(tagged)["scale"] = zeros(1)
    parameter = nn.Parameter(zeros(3))
    vars(parameter)["extra"] = zeros(2)
    cycle: list[Any] = [zeros(1)]
    cycle.append(cycle)
    return {
        "model": model.state_dict(),
        "optimizer": optimizer.state_dict(),
        "config": {"rate": 0.1, "seed": 2**80, "step": -70000, "tags": {"a"}, "notes": "x" * 5000, "raw": b"\xff"},
        "history": deque([zeros(0, 3), torch.tensor(1)]),
        "pair": Pair(zeros(1), zeros(2)),
        "slotted": Slotted(zeros(2, 2)),
        "tagged": tagged,
        "parameter": parameter,
        "cycle": cycle,
        "arrays": [
            np.zeros((2, 3), "f4", order="F"),
            np.zeros((2, 3, 4), "i2").transpose(1, 0, 2),
            np.zeros(2, "M8[10ms]"),
            np.zeros(2, "U3"),
            np.zeros(2, "i4,f2"),
        ],
        7: zeros(1),
        "größe": zeros(1),
    }


def unusual_kinds() -> dict[str, Any]:
    square = torch.eye(4)
    return {
        "coo": square.to_sparse(),
        "csr": square.to_sparse_csr(),
        "bsc": square.to_sparse_bsc((2, 2)),
        "int8": torch.quantize_per_tensor(square, 0.1, 0, torch.qint8),
        "int4": torch.quantize_per_tensor(zeros(3, 5), 0.1, 0, torch.quint4x2),
        "channels": torch.quantize_per_channel(square, torch.ones(4), torch.zeros(4).long(), 0, torch.qint8),
        "meta": torch.empty(2, 3, device="meta").T,
        "nested": torch.nested.nested_tensor([zeros(2), zeros(3)]),
        "jagged": torch.nested.nested_tensor([zeros(2), zeros(3)], layout=torch.jagged),
        "storage": zeros(3).untyped_storage(),
        "objects": np.array([None, "text"], dtype=object),
    }


def repack(source: Path, target: Path, compression: int) -> None:
    """Rewrites a zip as another tool would, with zip64 fields throughout."""
    with patch("zipfile.ZIP64_LIMIT", 0), zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            new.writestr(zipfile.ZipInfo(name), old.read(name), compression)


def write_torch(folder: Path) -> None:
    legacy: dict[str, Any] = {"_use_new_zipfile_serialization": False}
    torch.save(views(), folder / "views.pt")
    torch.save(views(), folder / "views_legacy.pt", **legacy)
    repack(folder / "views.pt", folder / "views_zip64_deflated.pt", zipfile.ZIP_DEFLATED)
    torch.save(every_dtype(), folder / "dtypes.pt")
    torch.save(zeros(2, 3).T, folder / "bare.pt")
    torch.save(nn.Linear(4, 2).state_dict(), folder / "clean.pt")
    torch.save({"red\x1b[31m\n<b>%,:": zeros(2, 3).T}, folder / "control.pt")
    for protocol in (2, 3, 4, 5):
        torch.save(training_checkpoint(), folder / f"training_protocol{protocol}.pt", pickle_protocol=protocol)
    torch.save(training_checkpoint()["optimizer"], folder / "legacy_protocol4.pt", pickle_protocol=4, **legacy)
    torch.save(TinyModel(), folder / "module.pt")
    torch.serialization.set_crc32_options(False)
    torch.save(OrderedDict(w=zeros(2)), folder / "no_checksums.pt")
    torch.serialization.set_crc32_options(True)


def write_safetensors(folder: Path) -> None:
    unsupported = ("bits", "complex32", "complex128")
    tensors = {name: t for name, t in every_dtype().items() if not name.startswith(unsupported)}
    tensors |= {"scalar": torch.tensor(1.0), "empty": zeros(2, 0, 3)}
    safetensors.torch.save_file(tensors, folder / "dtypes.safetensors", metadata={"format": "pt"})
    (folder / "sharded").mkdir()
    safetensors.torch.save_file({"a": zeros(2, 3), "b": zeros(3)}, folder / "sharded/model-1.safetensors")
    torch.save({"c": zeros(4, 2).T}, folder / "sharded/model-2.bin")
    weight_map = {"a": "model-1.safetensors", "b": "model-1.safetensors", "c": "model-2.bin"}
    (folder / "sharded/model.index.json").write_text(json.dumps({"metadata": {}, "weight_map": weight_map}))
    (folder / "sharded/config.json").write_text('{"layers": 1}')


def write_numpy(folder: Path) -> None:
    def save(name: str, array: np.ndarray[Any, Any], version: tuple[int, int]) -> None:
        with (folder / name).open("wb") as file:
            np.lib.format.write_array(file, array, version)

    save("fortran.npy", np.zeros((2, 3, 4), "f4", order="F"), (1, 0))
    save("big_endian_v2.npy", np.zeros((3, 2), ">i2"), (2, 0))
    save("record_v3.npy", np.zeros(2, np.dtype([("重", "u1"), ("it's", [("x", "f8")], (2, 3))], align=True)), (3, 0))
    save("objects.npy", np.array([[1, "a"]], dtype=object), (1, 0))
    header = b"{u'descr': u'<f8', 'fortran_order': True, 'shape': (2L, 3L), }".ljust(69) + b"\n"
    (folder / "python2.npy").write_bytes(b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header + bytes(48))
    codes = "? u1 i8 f2 c8 c16 S5 U3 V7 M8[ns] m8[5s] M8"
    arrays: dict[str, Any] = {code: np.zeros((2, 3), code) for code in codes.split()}
    orders: tuple[Literal["C", "F"], ...] = ("C", "F")
    arrays |= {f"column/{order}": np.zeros((3, 1, 2), order=order) for order in orders}
    arrays |= {"scalar": np.array(1.0), "empty": np.zeros((2, 0, 3)), "objects": np.array([None], dtype=object)}
    np.savez(folder / "arrays.npz", **arrays)
    np.savez_compressed(folder / "arrays_compressed.npz", **arrays)


def children(value: Any) -> Named:
    if isinstance(value, nn.Module):
        yield from value.state_dict().items()
    elif isinstance(value, dict):
        yield from ((str(key), item) for key, item in value.items())
    elif isinstance(value, (list, tuple, deque)):
        yield from ((str(i), item) for i, item in enumerate(value))
    elif isinstance(value, Slotted):
        yield "table", value.table
    elif isinstance(value, torch.Tensor):
        yield from vars(value).items()


def walk(name: str, value: Any, inside: tuple[int, ...] = ()) -> Named:
    if isinstance(value, (torch.Tensor, np.ndarray)):
        yield name, value
    if id(value) not in inside:
        for key, item in children(value):
            yield from walk(f"{name}.{key}" if name else key, item, (*inside, id(value)))


def load(path: Path) -> Any:
    if path.suffix == ".json":
        shards = sorted(set(json.loads(path.read_text())["weight_map"].values()))
        return {name: t for shard in shards for name, t in load(path.parent / shard).items()}
    if path.suffix == ".safetensors":
        return {name: t.clone() for name, t in sorted(safetensors.torch.load_file(path).items())}
    if path.suffix == ".npz":
        return dict(np.load(path, allow_pickle=True))
    if path.suffix == ".npy":
        return np.load(path, allow_pickle=True)
    return torch.load(path, weights_only=False)


def describe(value: Any) -> dict[str, Any]:
    if isinstance(value, np.ndarray):
        strides = [stride // value.itemsize for stride in value.strides]
        dtype, offset, contiguous = value.dtype.name, 0, value.flags.c_contiguous
        if value.dtype.kind in "SUV" and not value.dtype.hasobject:
            dtype = str(value.dtype).removeprefix("|")  # the name has only the size
    else:
        dtype, strides = str(value.dtype).removeprefix("torch."), list(value.stride())
        offset, contiguous = value.storage_offset(), value.is_contiguous()
    return {"dtype": dtype, "shape": list(value.shape), "strides": strides, "offset": offset, "contiguous": contiguous}


def record(loaded: Any) -> dict[str, Any]:
    """Describes each tensor, and counts unused bytes by marking every byte that a tensor reads."""
    tensors: list[dict[str, Any]] = []
    storages: dict[int, int] = {}
    read: dict[int, torch.Tensor] = {}
    for name, value in walk("", loaded):
        is_torch = isinstance(value, torch.Tensor)
        key = value.untyped_storage()._cdata if is_torch else id(value)
        entry = {"name": name, **describe(value), "storage": storages.setdefault(key, len(storages))}
        if is_torch:
            entry["storage_bytes"] = size = value.untyped_storage().nbytes()
            marks = read.setdefault(key, torch.zeros(size, dtype=torch.bool))
            strides = [stride * value.itemsize for stride in value.stride()]
            marks.as_strided((*value.shape, value.itemsize), (*strides, 1), entry["offset"] * value.itemsize).fill_(
                True
            )
        elif not value.dtype.hasobject:
            entry["storage_bytes"] = math.prod(value.shape) * value.itemsize
        tensors.append(entry)
    return {"wasted_bytes": sum(int((~marks).sum()) for marks in read.values()), "tensors": tensors}


def main(root: Path) -> None:
    warnings.simplefilter("ignore")
    torch.manual_seed(0)
    folder = root / "files"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    write_torch(folder)
    write_safetensors(folder)
    write_numpy(folder)
    paths = [*sorted(path for path in folder.iterdir() if path.is_file()), folder / "sharded/model.index.json"]
    with (root / "expected.jsonl").open("w") as out:
        for path in paths:
            case = {"file": path.relative_to(folder).as_posix(), **record(load(path))}
            print(json.dumps(case, separators=(",", ":")), file=out)
    torch.save(unusual_kinds(), folder / "kinds.pt")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
