# Every form and rule of a version 1 file. A line that must fail says so, with its rule.
version 1

3x4 | reshape 12 | assert no-copy
3x4 | T | reshape 12 | assert no-copy  # fails no-copy
2x8x6 | transpose 1 2 | softmax -1 | assert no-copy  # fails no-copy
3x4 | T | reshape 12 | assert copies=1
3x4 | T | contiguous | T | contiguous | assert copies=1  # fails copies
3x4 | T | reshape 12 | assert max-copied=48
3x4 | T | reshape 12 | assert max-copied=47  # fails max-copied
1024x1024 | T | contiguous | assert max-copied=4MiB
1024x1024 | T | contiguous | assert max-copied=4MB  # fails max-copied
3x4 | T | contiguous | assert max-peak=96
3x4 | T | contiguous | assert max-peak=95  # fails max-peak
3x4 | assert contiguous
3x4 | T | assert contiguous  # fails contiguous
3x4 | T | assert f-contiguous
3x4 | assert f-contiguous  # fails f-contiguous
2x4x5x3 | permute 0 3 1 2 | assert channels-last
2x4x5x6x3 | permute 0 4 1 2 3 | assert channels-last
2x3x4x5 | assert channels-last  # fails channels-last
4x3 | T | assert shape=3x4
4x3 | assert shape=3x4  # fails shape
3x4 | assert strides=(4, 1)
1x4 | T | assert strides=(1, 1)  # fails strides
3x4 | [1:, 2:] | assert offset=6
3x4 | [1:] | assert offset=0  # fails offset
3x4 bfloat16 | assert dtype=bf16
3x4 fp16 | assert dtype=bf16  # fails dtype
3x4 | [:, ::2] | assert last-stride=2
3x4 | T | assert last-stride=1  # fails last-stride
3x8 fp16 | assert aligned=16
3x8 fp16 | [:, 1:] | assert aligned=16  # fails aligned
12 | unfold 0 3 3 | assert no-overlap
12 | unfold 0 3 2 | assert no-overlap  # fails no-overlap
12 | as_strided (2, 2) (1, 1) | assert no-overlap  # fails no-overlap
2147483647 uint8 | assert int32-index
65536x32768 uint8 | assert int32-index  # fails int32-index

# Assertions in mid-chain, several in one, and none.
3x4 | assert contiguous | T | assert no-copy f-contiguous | reshape 12 | assert copies=1
3x4 | T | assert shape=4x3 contiguous | contiguous | assert contiguous  # fails contiguous
3x4 | T
3x4 | T | view 12  # fails rejected

# Numbers, expressions, ranges and tensors.
let H = 12
let C = H*64
let B = 1..64
let cache = 8x32x4096x128 fp16

cache | [:, :, 1024:] | assert aligned=16
cache | [..., 4:] | assert aligned=16  # fails aligned
(2, C) | assert shape=2x768

split heads: (B, 1024, C)
  | view B 1024 H 64
  # A comment may stand inside a chain.
  | transpose 1 2
  | assert no-copy last-stride=1 shape=(B, H, 1024, 64)

merge heads:
  (B, H, 1024, 64)
  | transpose 1 2
  | reshape B 1024 C
  | assert max-copied=4*B*1024*C
  | assert no-copy  # fails no-copy

# A later let replaces an earlier one, also in expressions.
let H = 16
(2, C) | assert shape=2x1024
(2, C) | assert shape=2x768  # fails shape

# A name without a range may have any size.
(B, 1024) | assert max-peak=256KiB int32-index
(N, 1024) | assert int32-index  # fails int32-index
NxTx64 | flatten 0 1 | assert no-copy
NxTx64 | transpose 0 1 | flatten 0 1 | assert no-copy  # fails no-copy

# A stored tensor, found from this file's folder.
model.pt:fc.bias | assert contiguous
model.pt:fc.weight | assert contiguous  # fails contiguous

framework numpy
512x256 | T | assert f-contiguous dtype=float64
3x4 | [::-1] | assert no-copy strides=(-4, 1)
3x4 | flatten | assert no-copy  # fails no-copy

framework torch
3x4 | flatten | assert no-copy dtype=float32
