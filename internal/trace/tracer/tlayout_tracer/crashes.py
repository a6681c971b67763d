"""Records the calls that refuse a layout, and the errors that end the program or fail a test.

tlayout matches the two by their text, because an error in a worker process ends the program as a new exception.
"""

from __future__ import annotations

import functools
import re
import sys
import threading
import time
import traceback
from collections.abc import Callable, Mapping, Sequence
from types import FrameType
from typing import Any

import torch

from .journal import Counters
from .ops import Op
from .recorder import Recorder
from .reversal import find_reversal
from .spelling import Site, tensors_in
from .startup import after_import

_ABOUT_LAYOUT = re.compile(r"stride|storage_offset|contiguous|single memory location|share memory")
MAX_REFUSALS_PER_SITE, MAX_ERRORS = 64, 100


class Crashes:
    """A refusal that the program catches is recorded too, but matches no error."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._refusals: dict[Site, dict[object, Counters]] = {}
        self._errors = 0
        after_import("_pytest.runner", recorder.journal.reporting_failure()(self._watch_pytest))
        after_import("unittest", recorder.journal.reporting_failure()(self._watch_unittest))
        after_import("multiprocessing.process", recorder.journal.reporting_failure()(self._watch_processes))
        self._watch_threads()

    def forked(self) -> None:
        self._refusals = {}

    def refused(
        self, site: Site, args: Sequence[Any], kwargs: Mapping[str, object], error: Exception, frame: FrameType
    ) -> None:
        """Records a call that raised, if the error may be about a layout."""
        message = str(error).strip().partition("\n")[0]
        if not isinstance(error, (RuntimeError, ValueError)) or not _ABOUT_LAYOUT.search(message):
            return
        recorder = self._recorder
        inputs = [t for t in tensors_in((args, list(kwargs.values())), []) if recorder.memory.storage_of(t)]
        labels = {id(tensor): label for tensor in inputs if (label := recorder.folder.label_of(tensor))}
        known = self._refusals.setdefault(site, {})
        key = (message, *((tensor.shape, tensor.stride(), labels.get(id(tensor))) for tensor in inputs))
        if key not in known:
            if len(known) >= MAX_REFUSALS_PER_SITE:
                return
            call = recorder.writer.call(
                site, args, kwargs, (), lambda t: labels[id(t)].number if id(t) in labels else 0
            )
            reversal = find_reversal(frame) if "negative" in message else None
            fields = {"refusal": call, "message": message, "site": reversal}
            known[key] = recorder.journal.counters(("nanoseconds",), fields)
        known[key].values[0] = time.time_ns()
        known[key].save()
        if recorder.steps is not None:
            recorder.steps.add(site, args, kwargs, (), (), error=message)

    def watch_safetensors(self) -> None:
        module = sys.modules["safetensors.torch"]
        for name in ("save", "save_file"):
            setattr(module, name, self._watching_save(getattr(module, name), Op(name, "other")))

    def _watching_save(self, save: Callable[..., Any], op: Op) -> Callable[..., Any]:
        @functools.wraps(save)
        def watched(tensors: Any, *args: Any, **kwargs: Any) -> Any:
            try:
                return save(tensors, *args, **kwargs)
            except Exception as error:
                recorder, frame = self._recorder, sys._getframe(1)
                with recorder.journal.reporting_failure(), torch._C.DisableTorchFunction():
                    quoted = set(re.findall(r"[`']([^`'\s]+)[`']", str(error))) if isinstance(tensors, dict) else ()
                    named = {name: tensors[name] for name in sorted(quoted) if name in tensors}
                    self.refused(recorder.site(frame, op), (), named, error, frame)
                raise

        return watched

    def ended_by(self, error: BaseException | None) -> None:
        """Notes an error with those that it names as its cause. One that only came before it was handled."""
        texts: list[str] = []
        with self._recorder.journal.reporting_failure():
            while error is not None and len(texts) < 10:
                texts.append("".join(traceback.format_exception(type(error), error, error.__traceback__, chain=False)))
                error = error.__cause__
            if _ABOUT_LAYOUT.search("".join(texts)) and self._errors < MAX_ERRORS:
                self._errors += 1
                self._recorder.journal.note({"ended_by": texts})

    def _watch_threads(self) -> None:
        report = threading.excepthook

        def note_and_report(args: threading.ExceptHookArgs) -> None:
            self.ended_by(args.exc_value)
            report(args)

        threading.excepthook = note_and_report

    def _watch_processes(self) -> None:
        """A child of multiprocessing prints the error that ends it, and does not set sys.last_value."""
        process_class = sys.modules["multiprocessing.process"].BaseProcess
        bootstrap = process_class._bootstrap

        def bootstrap_and_note(process: Any, *args: Any, **kwargs: Any) -> Any:
            def run_and_note() -> None:
                del process.run  # The program may pickle its process.
                try:
                    process.run()
                except Exception as error:
                    self.ended_by(error)
                    raise

            if "run" not in vars(process):
                process.run = run_and_note
            return bootstrap(process, *args, **kwargs)

        process_class._bootstrap = bootstrap_and_note

    def _watch_pytest(self) -> None:
        runner: Any = sys.modules["_pytest.runner"]
        is_unexpected = runner.check_interactive_exception

        def check(call: Any, report: Any) -> bool:
            unexpected: bool = is_unexpected(call, report)
            if unexpected:
                self.ended_by(call.excinfo.value)
            return unexpected

        runner.check_interactive_exception = check

    def _watch_unittest(self) -> None:
        result_class = sys.modules["unittest"].TestResult
        add_error = result_class.addError

        def add_and_note(result: object, test: object, err: Any) -> None:
            self.ended_by(err[1])
            add_error(result, test, err)

        result_class.addError = add_and_note
