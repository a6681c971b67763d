"""`tlayout inspect` against the real loaders, and each remedy that it gives applied for real."""

import itertools
import json
import os
import random
import subprocess
import sys
import tempfile
import types
import unittest
import warnings
import zipfile
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
import torch.distributed.checkpoint as dcp
from torch._export.serde import serialize
from torch.distributed.checkpoint.filesystem import SerializationFormat as Format
from torch.export.pt2_archive._package import package_pt2
from torch.testing._internal.two_tensor import TwoTensor

sys.path.insert(0, str(Path(__file__).parents[1] / "checkpoints"))
import make_fixtures
import make_formats


def tlayout(*args):
    return subprocess.run([os.environ["TLAYOUT"], *map(str, args)], capture_output=True, encoding="utf-8", check=False)


def safetensors_refuses(tensors):
    try:
        safetensors.torch.save(tensors)
    except (ValueError, RuntimeError, KeyError):
        return True
    return False


def random_view(rng, storage):
    shape = [rng.choice([0, 1, 1, 2, 2, 2, 3, 3, 4]) for _ in range(rng.randint(0, 3))]
    strides = torch.empty(shape).stride() if rng.random() < 0.6 else [rng.randint(0, 9) for _ in shape]
    return storage.as_strided(shape, strides, rng.randint(0, 30))


class InspectTest(unittest.TestCase):
    def setUp(self):
        warnings.simplefilter("ignore")
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.path = self.folder / "model.pt"

    def inspect(self, path):
        result = tlayout("inspect", "--json", path)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return json.loads(result.stdout)["files"]

    def saved(self, value, **options):
        torch.save(value, self.path, **options)
        return self.inspect(self.path)[0]

    def findings(self, value, rule):
        return [finding for finding in self.saved(value)["findings"] if finding["rule"] == rule]

    def assert_matches(self, report, expected):
        self.assertEqual(report["wasted_bytes"], expected["wasted_bytes"], report["file"])
        self.assertEqual(len(report["tensors"]), len(expected["tensors"]), report["file"])
        for got, want in zip(report["tensors"], expected["tensors"]):
            self.assertEqual({key: got[key] for key in want}, want, report["file"])

    def test_fixtures_written_afresh(self):
        make_fixtures.main(self.folder)
        for line in (self.folder / "expected.jsonl").read_text().splitlines():
            expected = json.loads(line)
            self.assert_matches(self.inspect(self.folder / "files" / expected["file"])[0], expected)

    def test_whole_modules_in_every_form(self):
        for model in (make_fixtures.TinyModel(), torch.nn.TransformerEncoderLayer(8, 2, 8)):
            for protocol in (2, 3, 4, 5):
                for zipped in (True, False):
                    report = self.saved(model, pickle_protocol=protocol, _use_new_zipfile_serialization=zipped)
                    self.assert_matches(report, make_fixtures.record(model))

    def test_arrays_in_every_form(self):
        shapes = [(), (0,), (0, 3), (2, 0, 3), (3, 1), (3, 1, 2), (2, 3, 4)]
        arrays = {f"{shape}{order}": np.zeros(shape, order=order) for shape in shapes for order in "CF"}
        arrays |= {code: np.zeros(2, code) for code in ("?", ">f4", ">U2", ">M8[us]", "S3", "O,i4")}

        def check(path):
            report, loaded = self.inspect(path)[0], make_fixtures.load(path)
            self.assert_matches(report, make_fixtures.record(loaded))
            swapped = [array.dtype.byteorder == ">" for _, array in make_fixtures.walk("", loaded)]
            self.assertEqual([t.get("big_endian", False) for t in report["tensors"]], swapped)

        for protocol in (2, 3, 4, 5):
            torch.save(arrays | {"record": np.rec.array([(1, 2.0)])}, self.path, pickle_protocol=protocol)
            check(self.path)
        np.savez(self.folder / "all.npz", **arrays)
        check(self.folder / "all.npz")
        for array in arrays.values():
            np.save(self.folder / "one.npy", array)
            check(self.folder / "one.npy")

    def test_zips_that_other_tools_wrote(self):
        torch.save(make_fixtures.views(), self.path)
        copy, methods = self.folder / "copy.pt", (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        for method, zip64, streamed in itertools.product(methods, (False, True), (False, True)):
            with copy.open("wb") as file, zipfile.ZipFile(self.path) as old:
                # Where it cannot seek, zipfile puts the sizes in a data descriptor after each member.
                target = types.SimpleNamespace(write=file.write, flush=file.flush) if streamed else file
                with zipfile.ZipFile(target, "w", method) as new:
                    new.comment = b"x" * 2000
                    for name in reversed(old.namelist()):
                        with new.open(name, "w", force_zip64=zip64) as member:
                            member.write(old.read(name))
            self.assert_matches(self.inspect(copy)[0], make_fixtures.record(make_fixtures.load(copy)))

    def test_random_views(self):
        rng, cases = random.Random(0), []
        for i in range(500):
            storages = [torch.zeros(128, dtype=rng.choice([torch.uint8, torch.float32])) for _ in range(2)]
            cases.append({f"t{k}": random_view(rng, rng.choice(storages)) for k in range(rng.randint(1, 3))})
            zipped, protocol = rng.random() < 0.7, rng.randint(2, 5)
            torch.save(
                cases[-1], self.folder / f"{i:03}", pickle_protocol=protocol, _use_new_zipfile_serialization=zipped
            )
        for tensors, report in zip(cases, self.inspect(self.folder), strict=True):
            expected = make_fixtures.record(tensors)
            self.assert_matches(report, expected)
            rules = {finding["rule"] for finding in report["findings"]}
            self.assertEqual("safetensors" in rules, safetensors_refuses(tensors), report)
            apart = sum(self.bytes_read({name: t}) for name, t in tensors.items())
            self.assertEqual(bool(rules & {"tied", "overlapping-storage"}), self.bytes_read(tensors) < apart, report)

    def bytes_read(self, tensors):
        record = make_fixtures.record(tensors)
        return sum({t["storage"]: t["storage_bytes"] for t in record["tensors"]}.values()) - record["wasted_bytes"]

    def test_clone_shrinks_a_slice_and_contiguous_does_not(self):
        piece = torch.zeros(100_000)[8:16]
        self.assertIn("t.clone()", self.findings(piece, "wasted-storage")[0]["remedy"])
        self.assertEqual(self.saved(piece.contiguous())["wasted_bytes"], 400_000 - 32)
        self.assertEqual(self.saved(piece.clone())["findings"], [])

    def test_an_expanded_slice_is_cloned_before_it_is_expanded(self):
        piece = torch.zeros(100)[:10]
        self.assertIn("clone the slice first", self.findings(piece.expand(50, 10), "wasted-storage")[0]["remedy"])
        self.assertGreater(self.saved(piece.expand(50, 10).clone())["stored_bytes"], 400)
        self.assertEqual(self.saved(piece.clone().expand(50, 10))["stored_bytes"], 40)

    def test_cloning_a_sparse_tensor_shrinks_its_parts(self):
        coo = torch.sparse_coo_tensor(torch.tensor([[0, 1]]), torch.zeros(100)[:2], (4,))
        for sparse in (coo, torch.eye(4).to_sparse_csr()):
            self.assertIn("clone()", self.findings(sparse, "wasted-storage")[0]["remedy"])
            self.assertEqual(self.saved(sparse.clone())["wasted_bytes"], 0)

    def test_contiguous_fixes_each_origin(self):
        for origin, t in [
            ("transposed", torch.zeros(3, 4).T),
            ("transposed", torch.zeros(2, 3, 4).permute(2, 0, 1)),
            ("channels_last", torch.zeros(2, 3, 4, 5).to(memory_format=torch.channels_last)),
            ("channels_last", torch.zeros(2, 3, 4, 5, 6).to(memory_format=torch.channels_last_3d)),
            ("sliced", torch.zeros(3, 4)[:, 1:]),
            ("expanded", torch.zeros(4).expand(3, 4)),
            ("unfolded", torch.zeros(9).unfold(0, 3, 2)),
        ]:
            (finding,) = self.findings(t, "not-contiguous")
            self.assertEqual(finding["origin"], origin)
            self.assertIn("t.contiguous()", finding["remedy"])
            self.assertEqual(self.saved(t.contiguous())["findings"], [])

    def test_ascontiguousarray_fixes_fortran_order(self):
        array, path = np.zeros((3, 4)).T, self.folder / "a.npy"
        np.save(path, array)
        self.assertIn("np.ascontiguousarray(a)", self.inspect(path)[0]["findings"][0]["remedy"])
        np.save(path, np.ascontiguousarray(array))
        self.assertEqual(self.inspect(path)[0]["findings"], [])

    def test_clone_ends_each_kind_of_sharing(self):
        base = torch.zeros(8)
        for rule, views in [
            ("tied", [base, base]),
            ("overlapping-storage", [base[:5], base[3:]]),
            ("shared-storage", [base[:4], base[4:]]),
        ]:
            self.assertIn("t.clone()", self.findings(views, rule)[0]["remedy"])
            self.assertEqual(self.saved([view.clone() for view in views])["findings"], [])

    def test_safetensors_refuses_what_is_reported_and_accepts_the_remedy(self):
        base = torch.zeros(2, 3)
        quantized = torch.quantize_per_tensor(base, 0.1, 0, torch.qint8)
        for remedy, tensors in [
            ("t.contiguous()", [base.T]),
            ("t.clone()", [base, base]),
            ("t.to_dense()", [base.to_sparse()]),
            ("t.dequantize()", [quantized]),
            ("t.int_repr()", [quantized]),
            ("t.to_padded_tensor(0)", [torch.nested.nested_tensor([base[0], base[1, :2]])]),
            ("t.contiguous().flatten().view(torch.uint8)", [base.T.to(torch.complex128)]),
        ]:
            before = {str(i): t for i, t in enumerate(tensors)}
            after = {name: eval(remedy, {"t": t, "torch": torch}) for name, t in before.items()}
            self.assertTrue(safetensors_refuses(before), remedy)
            self.assertIn(remedy, self.findings(before, "safetensors")[0]["remedy"])
            self.assertFalse(safetensors_refuses(after), remedy)
            self.assertEqual(self.findings(after, "safetensors"), [])

    def test_safetensors_dtypes(self):
        tensors = make_fixtures.every_dtype() | {"meta": torch.empty(2, device="meta")}
        said = {name for finding in self.findings(tensors, "safetensors") for name in finding["tensors"]}
        self.assertEqual(said, {name for name, t in tensors.items() if safetensors_refuses({name: t})})

    def test_save_model_takes_tied_weights(self):
        model = make_fixtures.TinyModel()
        self.assertIn("save_model", self.findings(model.state_dict(), "safetensors")[0]["remedy"])
        safetensors.torch.save_model(model, str(self.path))
        self.assertEqual(self.inspect(self.path)[0]["findings"], [])

    def test_offsets_past_int32_in_a_zip64_file(self):
        # The memory is never touched and the file is sparse.
        big = torch.empty(2**32 + 8, dtype=torch.uint8)
        with torch.serialization.skip_data():
            fits, past = big[2**31 - 8 : 2**31], big[2**31 - 7 : 2**31 + 1]
            found = self.findings({"fits": fits, "past": past, "all": big, "after": torch.zeros(1)}, "past-int32")
        self.assertEqual([finding["tensors"] for finding in found], [["all"], ["past"]])
        self.assertIn("t.clone()", found[1]["remedy"])
        self.assertEqual(self.saved(past.clone())["findings"], [])

    def assert_lists(self, path, expected):
        listed = {t["name"]: t for t in self.inspect(path)[0]["tensors"] if not t.get("part")}
        self.assertEqual(listed.keys(), expected.keys(), path)
        for name, want in expected.items():
            want = dict.fromkeys(("requires_grad", "conjugate", "negative")) | want
            self.assertEqual({key: listed[name].get(key) for key in want}, want, f"{path}:{name}")

    def test_formats_written_afresh(self):
        subprocess.run([sys.executable, make_formats.__file__, self.folder], check=True)
        (recording,) = self.folder.glob("*/expected.jsonl")
        for expected in map(json.loads, recording.read_text().splitlines()):
            self.assert_lists(recording.parent / expected["file"], expected["tensors"])

    def test_every_dtype_in_torchscript_and_export(self):
        exported = 0
        for name, t in make_fixtures.every_dtype().items():
            model = torch.nn.Identity()
            model.register_buffer("b", t.T)
            torch.jit.save(torch.jit.script(model), self.path)
            self.assert_lists(self.path, make_formats.describe_all(torch.jit.load(self.path).state_dict()))
            if t.dtype in serialize._TORCH_TO_SERIALIZE_DTYPE:
                path, exported = self.folder / f"{name}.pt2", exported + 1
                torch.export.save(torch.export.export(model, (torch.zeros(1),)), path)
                self.assert_lists(path, make_formats.describe_all(torch.export.load(path).state_dict))
        self.assertGreater(exported, 15)

    def test_a_frozen_module_has_only_constants(self):
        torch.jit.save(torch.jit.freeze(torch.jit.script(torch.nn.Linear(2, 3).eval())), self.path)
        constants = torch.jit.load(self.path).code_with_constants[1].const_mapping
        self.assert_lists(self.path, {f"CONSTANTS.{name}": make_formats.describe(t) for name, t in constants.items()})

    def test_exports_of_several_models_subclasses_and_meta_weights(self):
        wrapped = torch.nn.Identity()
        wrapped.register_buffer("b", TwoTensor(torch.zeros(2), torch.zeros(2)))
        programs = {
            "wrapped": torch.export.export(wrapped, (torch.zeros(2),)),
            "meta": torch.export.export(torch.nn.Linear(2, 2, False, "meta"), (torch.zeros(2, device="meta"),)),
        }
        package_pt2(self.folder / "both.pt2", exported_programs=programs)
        kinds = {t["name"]: t["kind"] for t in self.inspect(self.folder / "both.pt2")[0]["tensors"]}
        parts = {"wrapped.b.a": "strided", "wrapped.b.b": "strided"}
        self.assertEqual(kinds, {"wrapped.b": "subclass", "meta.weight": "meta"} | parts)

    def test_each_way_to_write_a_distributed_checkpoint(self):
        tensors = {"a": torch.zeros(2, 3), "b": torch.zeros(0, dtype=torch.int8), "c": torch.tensor(1.0)}
        for i, options in enumerate(
            [{"thread_count": 2}, {"single_file_per_rank": False}, {"serialization_format": Format.SAFETENSORS}]
        ):
            dcp.save(tensors, storage_writer=dcp.FileSystemWriter(self.folder / str(i), **options))
            self.assert_lists(self.folder / str(i), make_formats.describe_all(tensors))
        dcp.save(tensors | {"rng": (1, torch.zeros(2))}, checkpoint_id=self.folder / "own", use_collectives=False)
        self.assert_lists(self.folder / "own", make_formats.describe_all(tensors | {"rng.1": torch.zeros(2)}))

    def test_legacy_files_get_a_note_if_they_cannot_be_loaded(self):
        for name, t in make_fixtures.every_dtype().items():
            report = self.saved(t.T, _use_new_zipfile_serialization=False)
            self.assert_matches(report, make_fixtures.record(t.T))
            if "notes" in report:
                self.assertRaises(AttributeError, torch.load, self.path, weights_only=False)
            else:
                self.assertEqual(torch.load(self.path, weights_only=False).dtype, t.dtype, name)

    def test_safetensors_refuses_only_subclasses_that_wrap(self):
        for t in (TwoTensor(torch.zeros(2), torch.zeros(2)), torch.zeros(2).as_subclass(make_fixtures.Tagged)):
            self.assertEqual(bool(self.findings({"w": t}, "safetensors")), safetensors_refuses({"w": t}))

    def test_a_wrapper_subclass_is_listed_with_the_tensors_it_wraps(self):
        report = self.saved({"w": TwoTensor(torch.zeros(2, 3), torch.zeros(2, 3))})
        listed = [(t["name"], t["kind"], t["shape"]) for t in report["tensors"]]
        self.assertEqual(listed, [("w", "subclass", [2, 3]), ("w.a", "strided", [2, 3]), ("w.b", "strided", [2, 3])])

    def test_a_stored_tensor_starts_a_chain(self):
        torch.save(make_fixtures.views(), self.path)
        for name, t in torch.load(self.path).items():
            result = json.loads(tlayout("explain", "--json", f"{self.path}:{name} | reshape -1").stdout)["result"]
            flat = t.reshape(-1)
            copied = flat.untyped_storage().data_ptr() != t.untyped_storage().data_ptr()
            got = result["copied"], result["strides"], result["offset"]
            self.assertEqual(got, (copied, list(flat.stride()), flat.storage_offset()), name)


if __name__ == "__main__":
    unittest.main()
