# Version 1 of the format, with every feature. Later releases must read this file as it is: never edit it.
version 1

let H = 4            # a number
let C = H * 8        # an expression
let B = 2..64        # a range
let x = 2x3xC bf16   # a tensor,
  | transpose 0 1    # continued

3x4 | assert no-copy copies=0 max-copied=0 max-peak=48 contiguous offset=0 int32-index
named: 3x4 | T | assert f-contiguous shape=4x3 strides=(1, 4) dtype=float32 no-overlap
über größe 名前: 2x8x4x4 channels_last | assert channels-last aligned=16 max-peak=1KiB max-copied=4MB
name on its own line:
	x
	# a comment and an empty line inside a chain

	| assert last-stride=1 shape=(3, 2, C)
	| contiguous
	| assert no-copy
every size: (B, T, C) | view B T H C//H | transpose 1 2 | reshape B*H T C//H | assert no-copy
3x4 | T | view 12
torch.zeros(3, 4).T  # tlayout: assert contiguous

let H = 2
rebound: (C,) | assert shape=16

framework numpy
3x4 | [::-1] | assert strides=(-4, 1) dtype=float64
framework torch
3x4 | assert dtype=float64
