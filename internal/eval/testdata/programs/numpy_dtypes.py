import numpy as np


def show(a):
    print(a.shape, a.strides, a.dtype, a.flags.writeable)


print(np.dtype("<f4").byteorder, repr(np.dtype(">f4").newbyteorder("=")))
for native in (np.dtype(">f4").newbyteorder(), np.dtype("i2").newbyteorder("<"), np.dtype(">U2").newbyteorder()):
    print(native, repr(native), native.byteorder, native.isnative)

padded = np.zeros(3, np.dtype("i1,f8,S3", align=True))
for record in (padded.dtype, padded[["f1"]].dtype, padded[["f0", "f1", "f2"]].dtype):
    print(record.alignment, np.dtype([("a", "u1"), ("b", record)], align=True).itemsize, record == padded.dtype)

gaps = np.ones((3, 4))[:, ::2].T
show(np.require(gaps, "f4", "W"))
show(np.array(gaps, "f4", order="A"))
show(np.array(gaps, order="A"))

big = np.zeros((3, 4), ">f4").T
days, seconds = np.zeros((3, 4), "M8[D]").T, np.arange(1, 4).astype("m8[s]")
for result in (big + 1, np.sqrt(big), big > big, big.sum(0), days - days, days + seconds):
    show(result)
show(days < days)
show(seconds / seconds)

for code, number in (("i1", 127.5), ("i8", 2.0**63), ("u8", 2.0**63), ("u8", 2.0**64)):
    try:
        show(np.array([number], code))
    except OverflowError:
        print(number, "does not fit in", code)
show(np.lib.stride_tricks.sliding_window_view(np.zeros(3, "i1,f8"), 2))
print(np.dtype([("it's", "f4"), ('a "b"', "i2"), ("'\"", "u1")]))
