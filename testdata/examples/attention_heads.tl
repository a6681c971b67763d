# Splitting and merging attention heads, for every batch size and sequence length.

let H = 12
let D = 64
let B = 1..64
let T = 1..4096

# Heads are a view, and each head's features stay packed, as fused attention kernels require.
split heads: (B, T, H*D) bf16
  | view B T H D
  | transpose 1 2
  | assert no-copy shape=(B, H, T, D) last-stride=1

# The keys are the middle third of one projection.
fused qkv: (B, T, 3*H*D) bf16
  | chunk 3 2 pick=1
  | view B T H D
  | transpose 1 2
  | assert no-copy last-stride=1 aligned=16

# Merging has to copy. Once is enough.
merge heads: (B, H, T, D) bf16
  | transpose 1 2
  | reshape B T H*D
  | assert copies=1 max-copied=384MiB contiguous
