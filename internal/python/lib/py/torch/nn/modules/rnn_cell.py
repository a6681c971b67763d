"""Single steps of the recurrent layers."""

import _tlayout
from _tlayout import one_step

import torch.nn.functional as F
from torch._support import Any, Tensor, changed_settings, check_rank, check_shape, forget_values, keep, need_floats
from torch.nn.modules.module import Module
from torch.nn.modules.rnn import add_weights


class RNNCellBase(Module):
    reset_parameters = forget_values

    def __init__(
        self, input_size: int, hidden_size: int, bias: bool, num_chunks: int, device: Any = None, dtype: Any = None
    ) -> None:
        super().__init__()
        keep(self, "input_size hidden_size bias")
        for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh"):
            self.register_parameter(name, None)
        add_weights(self, "", num_chunks * hidden_size, input_size, hidden_size, device, dtype)
        self.reset_parameters()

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
            check_shape("the hidden state", state, shape)
        need_floats("a recurrent cell", input, *states)
        gates = F.linear(input, self.weight_ih, self.bias_ih) + F.linear(states[0], self.weight_hh, self.bias_hh)
        return [gates if gates.shape[1] == int(self.hidden_size) else gates[:, : self.hidden_size], *states]

    def extra_repr(self) -> str:
        return f"{self.input_size}, {self.hidden_size}{changed_settings(self, bias=True)}"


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

    def extra_repr(self) -> str:
        return super().extra_repr() + changed_settings(self, nonlinearity="tanh")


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
