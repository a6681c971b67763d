# An image pipeline that stays in channels_last.

# A decoder gives NHWC. Permuting it to NCHW moves no data.
decoded batch: 32x224x224x3 uint8
  | permute 0 3 1 2
  | assert no-copy channels-last
  | to float16
  | assert copies=1 channels-last dtype=float16

# A feature map is already a sequence of tokens.
let features = (N, 256, 14, 14) channels_last
tokens: features
  | flatten 2
  | transpose 1 2
  | assert no-copy contiguous shape=(N, 196, 256)
