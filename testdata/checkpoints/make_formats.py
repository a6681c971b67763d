"""Writes TorchScript, torch.export and distributed checkpoints, and records what PyTorch loads from them.

The formats differ between versions, so run it with the oldest and a recent one: python make_formats.py [FOLDER]
"""

import importlib
import io
import json
import os
import shutil
import sys
import tempfile
import warnings
import zipfile
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist
import torch.distributed.checkpoint as dcp
from torch import nn

Record = dict[str, Any]
RANKS = 2
VERSION = ".".join(torch.__version__.split(".")[:2])
# These modules are mostly untyped.
jit: Any = torch.jit
distributed: Any = dcp
multiprocessing: Any = torch.multiprocessing


class Model(nn.Module):
    window: torch.Tensor

    def __init__(self) -> None:
        super().__init__()
        self.fc = nn.Linear(2, 3)
        self.fc.weight = nn.Parameter(torch.zeros(2, 3).T)
        self.frozen = nn.Parameter(torch.zeros(2, dtype=torch.bfloat16), requires_grad=False)
        self.register_buffer("window", torch.zeros(10)[2:5])
        self.register_buffer("phase", torch.zeros(2, dtype=torch.complex64).conj())
        self.register_buffer("empty", torch.zeros(0, 2, dtype=torch.int64))
        self.constant = torch.ones(3)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        y: torch.Tensor = self.fc(x)
        return y + self.window + self.constant


class Containers(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.listed = [torch.zeros(2)]
        self.keyed = {"k": torch.zeros(2, 3, dtype=torch.float8_e4m3fn).T}
        self.wide = torch.zeros(2, dtype=torch.uint16)
        self.coo = torch.eye(3).to_sparse()
        self.csr = torch.eye(3).to_sparse_csr()


class FromDevice:
    """Pickles as a tensor on a device such as XLA does."""

    def __init__(self, function: str, data: Any, dtype: torch.dtype) -> None:
        self.call = getattr(torch._utils, function), (data, dtype, "cpu", True)

    def __reduce__(self) -> Any:
        return self.call


def describe(t: torch.Tensor) -> Record:
    record = {"dtype": str(t.dtype).removeprefix("torch."), "shape": list(t.shape)}
    if t.layout != torch.strided:
        return record | {"kind": str(t.layout).removeprefix("torch."), "strides": None}
    bits = {"requires_grad": t.requires_grad, "conjugate": t.is_conj(), "negative": t.is_neg()}
    layout = {"strides": list(t.stride()), "offset": t.storage_offset(), "storage_bytes": t.untyped_storage().nbytes()}
    return record | layout | {"kind": "strided"} | {name: True for name, is_set in bits.items() if is_set}


def describe_all(tensors: dict[str, Any]) -> Record:
    return {name: describe(t) for name, t in tensors.items()}


def script(module: Any, path: str) -> Any:
    """Saves a module without its debug information, which has the path of this file, and loads it."""
    saved = io.BytesIO()
    jit.save(module, saved)
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(path, "w") as new:
        for member in old.infolist():
            if not member.filename.endswith(".debug_pkl"):
                new.writestr(member, old.read(member))
    return jit.load(path)


def write_traced(path: str) -> Record:
    loaded = script(jit.trace(Model(), torch.zeros(1, 2)), path)
    constants = {f"CONSTANTS.{name}": t for name, t in loaded.code_with_constants[1].const_mapping.items()}
    return describe_all(loaded.state_dict(keep_vars=True) | constants)


def write_scripted(path: str) -> Record:
    m = script(jit.script(Containers()), path)
    tensors = {"listed.0": m.listed[0], "keyed.k": m.keyed["k"], "wide": m.wide, "coo": m.coo, "csr": m.csr}
    return describe_all(tensors)


def write_exported(path: str) -> Record:
    program = torch.export.export(Model(), (torch.zeros(1, 2),))
    for node in program.graph.nodes:
        for key in ("stack_trace", "from_node"):  # they have the path of this file
            node.meta.pop(key, None)
    torch.export.save(program, path)
    loaded = torch.export.load(path)
    return describe_all(loaded.state_dict | loaded.constants)


def write_bits(path: str) -> Record:
    z, values = torch.zeros(2, 3, dtype=torch.complex64), torch.zeros(2, 3)
    tensors = {
        "conj": z.conj().T,
        "neg": z.clone().conj().imag,
        "both": torch._neg_view(z.clone().conj()),
        "half": z.to(torch.complex32).conj(),
        "grad": torch.zeros(2, requires_grad=True),
        "parameter": nn.Parameter(torch.zeros(2)),
        "frozen": nn.Parameter(torch.zeros(2), requires_grad=False),
        "from_numpy": FromDevice("_rebuild_device_tensor_from_numpy", values.numpy(), torch.bfloat16),
    }
    if hasattr(torch._utils, "_rebuild_device_tensor_from_cpu_tensor"):
        tensors["from_cpu"] = FromDevice("_rebuild_device_tensor_from_cpu_tensor", values.half(), torch.float16)
    torch.save(tensors, path)
    return describe_all(torch.load(path, weights_only=False))


def save_as_rank(rank: int, store: str, folder: str) -> None:
    dtensor: Any = importlib.import_module("torch.distributed._tensor")  # the name that every version has
    warnings.simplefilter("ignore")
    dist.init_process_group("gloo", init_method=f"file://{store}", rank=rank, world_size=RANKS)
    mesh = dtensor.init_device_mesh("cpu", (RANKS,))
    state = {
        "rows": dtensor.distribute_tensor(torch.zeros(5, 2), mesh, [dtensor.Shard(0)]),
        "columns": dtensor.distribute_tensor(torch.zeros(2, 4, dtype=torch.bfloat16), mesh, [dtensor.Shard(1)]),
        "fc": {"weight": torch.zeros(2, 3).T},
        "scalar": torch.tensor(1),
        "step": 3,
    }
    distributed.save(state, checkpoint_id=folder)
    dist.destroy_process_group()


def write_distributed(path: str) -> Record:
    folder = Path(path).parent
    with tempfile.TemporaryDirectory() as scratch:
        multiprocessing.spawn(save_as_rank, (f"{scratch}/store", str(folder)), RANKS)
    metadata, records = distributed.FileSystemReader(folder).read_metadata(), {}
    for index, place in metadata.storage_data.items():
        data = (folder / place.relative_path).read_bytes()[place.offset :][: place.length]
        chunk, whole = torch.load(io.BytesIO(data), weights_only=True), metadata.state_dict_metadata[index.fqn]
        if not isinstance(chunk, torch.Tensor):
            continue
        record = records[index.fqn] = describe(chunk)
        if len(whole.chunks) > 1:
            number = [c.offsets for c in whole.chunks].index(index.offset)
            records[f"{index.fqn}.chunk{number}"] = record | {"chunk_start": list(index.offset)}
            records[index.fqn] = {"kind": "chunked", "dtype": record["dtype"], "shape": whole.size, "strides": None}
    return records


def main(root: Path) -> None:
    warnings.simplefilter("ignore")
    torch.manual_seed(0)
    folder = root / f"torch-{VERSION}"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    os.chdir(folder)  # a distributed checkpoint records the path that it was given
    writers = {
        "traced.pt": write_traced,
        "scripted.pt": write_scripted,
        "exported.pt2": write_exported,
        "bits.pt": write_bits,
        "distributed/.metadata": write_distributed,
    }
    with open("expected.jsonl", "w") as out:
        for path, write in writers.items():
            print(json.dumps({"file": path, "tensors": write(path)}, sort_keys=True), file=out)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent / "formats")
