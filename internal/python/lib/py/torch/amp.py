"""Mixed precision."""

__lazy__ = {"torch._autocast": "autocast", "torch.cuda.amp": "custom_bwd custom_fwd"}
