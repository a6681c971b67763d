"""Mixed precision, which is followed only while it is off."""

__lazy__ = {"torch._settings": "autocast", "torch.cuda.amp": "custom_bwd custom_fwd"}
