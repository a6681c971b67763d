"""Generates random cases, runs them on real PyTorch and NumPy, and holds tlayout to the answers."""

import os

os.environ.setdefault("KINETO_LOG_LEVEL", "6")  # or PyTorch's profiler prints two lines each time it runs
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # or its idle threads spin
