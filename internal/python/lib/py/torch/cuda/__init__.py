"""tlayout follows a machine without a GPU."""

import _tlayout

from torch._support import ignore

empty_cache = manual_seed = manual_seed_all = synchronize = ignore


def is_available() -> bool:
    _tlayout.assume("torch.cuda.is_available() is taken to be False")
    return False


def device_count() -> int:
    return int(is_available())
