"""Recurrent layers. Only the first position and the first layer read the caller's tensors, so only they can copy."""

import _tlayout
from _tlayout import because, one_step

import torch
import torch.nn.functional as F
from torch._support import (
    Any,
    Tensor,
    changed_settings,
    check_features,
    check_rank,
    check_shape,
    computed,
    forget_values,
    ignore,
    keep,
    need_floats,
    new_parameter,
    rejection,
)
from torch.nn.modules.module import Module

__lazy__ = {"torch.nn.modules.rnn_cell": "GRUCell LSTMCell RNNCell RNNCellBase"}
_GATES = {"RNN_TANH": 1, "RNN_RELU": 1, "GRU": 3, "LSTM": 4}


def add_weights(layer: Module, suffix: str, rows: int, inputs: int, outputs: int, *options: Any) -> None:
    shapes = {"weight_ih": (rows, inputs), "weight_hh": (rows, outputs), "bias_ih": (rows,), "bias_hh": (rows,)}
    for name, shape in shapes.items():
        if layer.bias or name.startswith("weight"):
            layer.register_parameter(name + suffix, new_parameter(shape, *options))


class RNNBase(Module):
    _needs_settings = True
    flatten_parameters = ignore
    reset_parameters = forget_values

    def __init__(
        self,
        mode: str,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        proj_size: int = 0,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        if not isinstance(bias, bool) or not isinstance(batch_first, bool):
            _tlayout.refuse("tlayout has no rule for a recurrent layer with flags that are not bools")
        if proj_size != 0 and (mode != "LSTM" or not 0 < proj_size < hidden_size):
            raise rejection(ValueError, "bad-argument", "only an LSTM has a proj_size, which is below its hidden_size")
        if mode not in _GATES or not 0 <= dropout <= 1 or input_size <= 0 or hidden_size <= 0 or num_layers <= 0:
            raise rejection(
                ValueError,
                "bad-argument",
                "a recurrent layer needs a known mode, sizes above 0, and a dropout from 0 to 1",
            )
        keep(self, "mode input_size hidden_size num_layers bias batch_first")
        self.dropout = float(dropout)
        self.bidirectional = bidirectional
        self.proj_size = proj_size
        outputs = proj_size or hidden_size
        for layer in range(num_layers):
            inputs = input_size if layer == 0 else outputs * len(self._directions())
            for suffix in (f"_l{layer}{direction}" for direction in self._directions()):
                add_weights(self, suffix, _GATES[mode] * hidden_size, inputs, outputs, device, dtype)
                if proj_size:
                    self.register_parameter("weight_hr" + suffix, new_parameter((outputs, hidden_size), device, dtype))
        self.reset_parameters()

    def _directions(self) -> tuple[str, ...]:
        return ("", "_reverse") if self.bidirectional else ("",)

    def _record_copies(self, sequence: Tensor, states: list[Tensor]) -> None:
        may_fuse = self.mode == "LSTM" and not self.proj_size and sequence.dim() == 3
        if may_fuse and sequence.dtype == torch.float32:  # oneDNN's kernel
            because("the kernel needs the input contiguous, with the position as its first dim", sequence.contiguous())
            for state in states:
                because("the kernel needs the states contiguous", state.contiguous())
            return
        if may_fuse and sequence.dtype != torch.float64:
            _tlayout.refuse("which kernel runs an LSTM of 16-bit floats depends on the CPU")
        for direction in self._directions():
            F.linear(sequence, getattr(self, "weight_ih_l0" + direction), getattr(self, "bias_ih_l0" + direction, None))
        for first in states[0].unbind() if states else ():
            F.linear(first, self.weight_hh_l0)

    def forward(self, input: Any, hx: Any = None) -> tuple[Any, Any]:
        if _tlayout.is_unknown(input) or not isinstance(input, tuple):
            return self._run(input, hx)
        from torch.nn.utils.rnn import PackedSequence, batch_size_of

        data, sizes, order, unsorted = input
        output, last = self._run_packed(data, hx, batch_size_of(sizes), order)
        return PackedSequence(output, sizes, order, unsorted), last

    def _check_input(self, input: Tensor, *ranks: int) -> None:
        _tlayout.refuse_autocast()
        if not torch.is_tensor(input) or input.numel() == 0 or input.is_cuda:
            _tlayout.refuse("tlayout follows a recurrent layer only on a plain tensor that is on the CPU and not empty")
        check_rank(input, *ranks, error=ValueError)
        if input.dtype != self.weight_ih_l0.dtype:
            raise rejection(
                ValueError, "wrong-dtype", f"the input is {input.dtype}, and the layer is {self.weight_ih_l0.dtype}"
            )
        check_features(input, self.input_size)

    def _states(self, hx: Any) -> list[Tensor]:
        return [] if hx is None else [hx[0], hx[1]] if self.mode == "LSTM" else [hx]

    def _results(self, sequence: Tensor, states: list[Tensor], batch: int) -> tuple[Tensor, list[Tensor]]:
        """Returns the output, with the position first, and the last states."""
        directions, outputs = len(self._directions()), self.proj_size or self.hidden_size
        widths = (outputs, self.hidden_size) if self.mode == "LSTM" else (outputs,)
        shapes = [(self.num_layers * directions, batch, width) for width in widths]
        for state, shape in zip(states, shapes):
            check_shape("the hidden state", state, shape)
        need_floats("a recurrent layer", sequence, *states)
        self._record_copies(sequence, states)
        operands = sequence, *states, *self.parameters()
        output = computed((*sequence.shape[:-1], directions * outputs), *operands)
        return output, [computed(shape, *operands) for shape in shapes]

    @one_step
    def _run(self, input: Tensor, hx: Any) -> tuple[Tensor, Any]:
        self._check_input(input, 2, 3)
        batched, batch_dim = input.dim() == 3, 0 if self.batch_first else 1
        sequence = (input if batched else input.unsqueeze(batch_dim)).transpose(1, batch_dim)
        states = [state if batched else state.unsqueeze(1) for state in self._states(hx)]
        output, last = self._results(sequence, states, sequence.shape[1])
        output = output.transpose(1, batch_dim)
        if not batched:
            output, last = output.squeeze(batch_dim), [state.squeeze(1) for state in last]
        return output, tuple(last) if self.mode == "LSTM" else last[0]

    @one_step
    def _run_packed(self, data: Tensor, hx: Any, batch: int, order: Tensor | None) -> tuple[Tensor, Any]:
        self._check_input(data, 2)
        states = [state if order is None else state.index_select(1, order) for state in self._states(hx)]
        output, last = self._results(data, states, batch)
        _tlayout.may_copy_inside("a recurrent layer on a packed sequence", output.zero_())
        return _tlayout.overwrite(output), tuple(last) if self.mode == "LSTM" else last[0]

    def extra_repr(self) -> str:
        usual = dict(proj_size=0, num_layers=1, bias=True, batch_first=False, dropout=0, bidirectional=False)
        return f"{self.input_size}, {self.hidden_size}{changed_settings(self, **usual)}"


class RNN(RNNBase):
    """A plain recurrent layer. With batch_first, the result is a transposed view."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        nonlinearity: str = "tanh",
        bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        settings = num_layers, bias, batch_first, dropout, bidirectional, 0, device, dtype
        super().__init__("RNN_" + nonlinearity.upper(), input_size, hidden_size, *settings)
        self.nonlinearity = nonlinearity


class _Gated(RNNBase):
    _mode: str

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        proj_size: int = 0,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        settings = num_layers, bias, batch_first, dropout, bidirectional, proj_size, device, dtype
        super().__init__(self._mode, input_size, hidden_size, *settings)


class GRU(_Gated):
    """A gated recurrent layer. With batch_first, the result is a transposed view."""

    _mode = "GRU"


class LSTM(_Gated):
    """As GRU, with a cell state. In float32, it copies an input that is not contiguous with the position first."""

    _mode = "LSTM"
