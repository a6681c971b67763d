# Version 1 of the format: stored tensors, and lets for Python. Later releases must read this file as it is: never edit it.
let stored = ../../../../testdata/checkpoints/files/views.pt:fc.weight
let self.n_head = 4
let self.qkv = nn.Linear(8, 24)
let x = 2x5x8

by path: ../../../../testdata/checkpoints/files/views.pt:fc.weight | assert shape=8x6 strides=(1, 8)
by name: stored | assert contiguous
../../../../testdata/checkpoints/files/fortran.npy | ravel order=F | assert no-copy
self.qkv(x).view(2, 5, self.n_head, -1).transpose(1, 2)  # tlayout: assert shape=2x4x5x6 contiguous
