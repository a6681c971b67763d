# What a kernel with 16-byte loads and int32 indices requires of its arguments.

let cache = 8x32x4096x128 fp16

recent keys: cache
  | [:, :, 1024:]
  | assert no-copy dtype=fp16 last-stride=1 aligned=16 int32-index

# The kernel writes its output, so no two elements may share memory.
output tiles: 4096x1024 fp16
  | unfold 1 128 128
  | assert no-overlap aligned=16

# A Fortran routine takes the transpose of a C array as it is.
framework numpy
solver input: 512x256 | T | assert no-copy f-contiguous dtype=float64
