"""Records the layout copies of the PyTorch program that it is loaded into.

Only `startup` and `patches` are imported before the program itself imports torch.
"""
