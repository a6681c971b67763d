"""Benchmarks that print ratios measured in one run. The binary is in $TLAYOUT."""
