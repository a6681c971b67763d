"""Parameter, under its longer name."""

__lazy__ = {"torch.nn": "Parameter"}
