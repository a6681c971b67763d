"""The few helpers of timm that model files import most."""
