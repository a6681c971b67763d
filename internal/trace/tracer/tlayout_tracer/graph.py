"""Ties each autograd node to the forward line that made it.

Anomaly mode would do so too, but it formats a whole traceback for every node and adds checks to the program.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import torch

from .places import Place

_KEY = "tlayout"


def next_node_number() -> int:
    """Autograd numbers the nodes that a thread makes in order."""
    number: int = torch.autograd._get_sequence_nr()  # type: ignore[attr-defined]
    return number


def mark_nodes(outputs: object, first_number: int, place: Place | None) -> None:
    """Stores place on the unmarked nodes behind outputs that were made since first_number, or belong to leaves."""
    nodes = list(_nodes_of(outputs))
    while nodes:
        node = nodes.pop()
        if node is not None and node._sequence_nr() >= first_number and _KEY not in node.metadata:
            node.metadata[_KEY] = place
            nodes.extend(following for following, _ in node.next_functions)


def running_node() -> Any:
    """Returns the node whose backward this thread is computing, or None."""
    return torch._C._current_autograd_node()


def node_name(node: Any) -> str:
    """Returns a node's name without its C++ namespace."""
    return str(node.name()).rpartition("::")[2]


def forward_place(node: Any) -> Place | None:
    """Returns where node was made, if that is known."""
    place: Place | None = node.metadata.get(_KEY)
    return place


def _nodes_of(value: object) -> Iterator[Any]:
    if isinstance(value, (tuple, list)):
        for item in value:
            yield from _nodes_of(item)
    elif isinstance(value, torch.Tensor):
        yield value.grad_fn
        if value._base is not None:
            yield value._base.grad_fn  # Writing to a view adds a node to its base.
