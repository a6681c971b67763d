"""Recurrent layers. Only the first position and the first layer read the caller's tensors, so only they can copy."""

import _tlayout
from _tlayout import because, one_step

import torch
import torch.nn.functional as F
from torch._support import (
    Any,
    Tensor,
    check_rank,
    computed,
    forget_values,
    ignore,
    keep,
    need_floats,
    new_parameter,
    rejection,
)
from torch.nn.modules.module import Module

_GATES = {"RNN_TANH": 1, "RNN_RELU": 1, "GRU": 3, "LSTM": 4}


def _add_weights(layer: Module, suffix: str, rows: int, inputs: int, outputs: int, *options: Any) -> None:
    shapes = {"weight_ih": (rows, inputs), "weight_hh": (rows, outputs), "bias_ih": (rows,), "bias_hh": (rows,)}
    for name, shape in shapes.items():
        if layer.bias or name.startswith("weight"):
            layer.register_parameter(name + suffix, new_parameter(shape, *options))


def _check_state(state: Tensor, *shape: int) -> None:
    if tuple(state.shape) != shape:
        raise rejection(
            RuntimeError, "shape-mismatch", f"the hidden state must have shape {shape}, not {tuple(state.shape)}"
        )


class RNNBase(Module):
    _needs_settings = True
    flatten_parameters = ignore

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
        if proj_size != 0 or not isinstance(bias, bool) or not isinstance(batch_first, bool):
            _tlayout.refuse(
                "tlayout has no rule for a recurrent layer with proj_size, or with flags that are not bools"
            )
        if mode not in _GATES or not 0 <= dropout <= 1 or input_size <= 0 or hidden_size <= 0 or num_layers <= 0:
            raise rejection(
                ValueError,
                "bad-argument",
                "a recurrent layer needs a known mode, sizes above 0, and a dropout from 0 to 1",
            )
        keep(self, locals(), "mode input_size hidden_size num_layers bias batch_first")
        self.dropout = float(dropout)
        self.bidirectional = bidirectional
        self.proj_size = proj_size
        for layer in range(num_layers):
            inputs = input_size if layer == 0 else hidden_size * len(self._directions())
            for direction in self._directions():
                _add_weights(
                    self, f"_l{layer}{direction}", _GATES[mode] * hidden_size, inputs, hidden_size, device, dtype
                )
        self.reset_parameters()

    def reset_parameters(self) -> None:
        forget_values(self)

    def _directions(self) -> tuple[str, ...]:
        return ("", "_reverse") if self.bidirectional else ("",)

    def _record_copies(self, sequence: Tensor, states: list[Tensor]) -> None:
        if self.mode == "LSTM" and sequence.dtype == torch.float32:  # oneDNN's kernel
            because("the kernel needs the input contiguous, with the position as its first dim", sequence.contiguous())
            for state in states:
                because("the kernel needs the states contiguous", state.contiguous())
            return
        if self.mode == "LSTM" and sequence.dtype != torch.float64:
            _tlayout.refuse("which kernel runs an LSTM of 16-bit floats depends on the CPU")
        for direction in self._directions():
            F.linear(sequence, getattr(self, "weight_ih_l0" + direction), getattr(self, "bias_ih_l0" + direction, None))
        for first in states[0].unbind() if states else ():
            F.linear(first, self.weight_hh_l0)

    @one_step
    def forward(self, input: Tensor, hx: Any = None) -> tuple[Tensor, Any]:
        _tlayout.refuse_autocast()
        if not torch.is_tensor(input) or input.numel() == 0 or input.is_cuda:
            _tlayout.refuse("tlayout follows a recurrent layer only on a plain tensor that is on the CPU and not empty")
        check_rank(input, 2, 3, error=ValueError)
        if input.dtype != self.weight_ih_l0.dtype:
            raise rejection(
                ValueError, "wrong-dtype", f"the input is {input.dtype}, and the layer is {self.weight_ih_l0.dtype}"
            )
        if input.shape[-1] != self.input_size:
            raise rejection(
                RuntimeError,
                "shape-mismatch",
                f"the input has {input.shape[-1]} features, and the layer takes {self.input_size}",
            )
        batched, batch_dim = input.dim() == 3, 0 if self.batch_first else 1
        sequence = (input if batched else input.unsqueeze(batch_dim)).transpose(1, batch_dim)
        length, batch, _ = sequence.shape
        directions = len(self._directions())
        shape = (self.num_layers * directions, batch, self.hidden_size)
        states = [] if hx is None else [hx[0], hx[1]] if self.mode == "LSTM" else [hx]
        states = states if batched else [state.unsqueeze(1) for state in states]
        for state in states:
            _check_state(state, *shape)
        need_floats("a recurrent layer", input, *states)
        self._record_copies(sequence, states)

        operands = sequence, *states, *self.parameters()
        output = computed((length, batch, directions * self.hidden_size), *operands).transpose(1, batch_dim)
        last = [computed(shape, *operands) for _ in range(2 if self.mode == "LSTM" else 1)]
        if not batched:
            output, last = output.squeeze(batch_dim), [state.squeeze(1) for state in last]
        return output, tuple(last) if self.mode == "LSTM" else last[0]

    def extra_repr(self) -> str:
        settings = {"num_layers": 1, "bias": True, "batch_first": False, "dropout": 0, "bidirectional": False}
        shown = [f", {name}={getattr(self, name)}" for name, usual in settings.items() if getattr(self, name) != usual]
        return f"{self.input_size}, {self.hidden_size}{''.join(shown)}"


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


class RNNCellBase(Module):
    def __init__(
        self, input_size: int, hidden_size: int, bias: bool, num_chunks: int, device: Any = None, dtype: Any = None
    ) -> None:
        super().__init__()
        keep(self, locals(), "input_size hidden_size bias")
        for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh"):
            self.register_parameter(name, None)
        _add_weights(self, "", num_chunks * hidden_size, input_size, hidden_size, device, dtype)
        self.reset_parameters()

    def reset_parameters(self) -> None:
        forget_values(self)

    def _gates(self, input: Tensor, *given: Tensor | None) -> list[Tensor]:
        """Returns one gate, then the states. Each has a batch dim."""
        for x in (input, *(state for state in given if state is not None)):
            check_rank(x, 1, 2, error=ValueError)
        batched = input.dim() == 2
        input = input if batched else input.unsqueeze(0)
        shape = (input.shape[0], self.hidden_size)
        states = [
            input.new_empty(shape) if state is None else state if batched else state.unsqueeze(0) for state in given
        ]
        for state in states:
            _check_state(state, *shape)
        need_floats("a recurrent cell", input, *states)
        gates = F.linear(input, self.weight_ih, self.bias_ih) + F.linear(states[0], self.weight_hh, self.bias_hh)
        return [gates if gates.shape[1] == self.hidden_size else gates[:, : self.hidden_size], *states]

    def extra_repr(self) -> str:
        return f"{self.input_size}, {self.hidden_size}" + ("" if self.bias else f", bias={self.bias}")


def _shaped_as(input: Tensor, state: Tensor) -> Tensor:
    return _tlayout.overwrite(state if input.dim() == 2 else state.squeeze(0))


class RNNCell(RNNCellBase):
    """One step of RNN."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: bool = True,
        nonlinearity: str = "tanh",
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(input_size, hidden_size, bias, 1, device, dtype)
        self.nonlinearity = nonlinearity

    @one_step
    def forward(self, input: Tensor, hx: Tensor | None = None) -> Tensor:
        return _shaped_as(input, self._gates(input, hx)[0])


class GRUCell(RNNCellBase):
    """One step of GRU. The result has the state's order of strides."""

    def __init__(
        self, input_size: int, hidden_size: int, bias: bool = True, device: Any = None, dtype: Any = None
    ) -> None:
        super().__init__(input_size, hidden_size, bias, 3, device, dtype)

    @one_step
    def forward(self, input: Tensor, hx: Tensor | None = None) -> Tensor:
        gate, hidden = self._gates(input, hx)
        return _shaped_as(input, hidden - (gate + gate))


class LSTMCell(RNNCellBase):
    """One step of LSTM."""

    def __init__(
        self, input_size: int, hidden_size: int, bias: bool = True, device: Any = None, dtype: Any = None
    ) -> None:
        super().__init__(input_size, hidden_size, bias, 4, device, dtype)

    @one_step
    def forward(self, input: Tensor, hx: Any = None) -> tuple[Tensor, Tensor]:
        gate, _, cell = self._gates(input, *((None, None) if hx is None else hx))
        cell = gate * cell
        return _shaped_as(input, gate * cell.tanh()), _shaped_as(input, cell)
