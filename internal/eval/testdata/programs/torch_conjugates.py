import io

import numpy as np
import torch

z = torch.ones(4, 6, dtype=torch.cfloat)[:, ::2]
c, square = z.conj(), torch.eye(3, dtype=torch.cfloat)
views = [c, c.conj(), c[1:], z.mH, z.H, z.adjoint(), c.real, z.resolve_conj()]
copies = [c.resolve_conj(), c.clone(), c.contiguous(), c.reshape(-1), c * 2, z.mH @ z, c.sum(0)]
results = [torch.fft.ifft(z.real), torch.fft.ifft(z), torch.fft.ihfft(z.real)]
results.append(torch.linalg.solve(square, z, left=False))
file = io.BytesIO()
torch.save(c, file)
file.seek(0)
for t in [*views, *copies, *results, torch.svd(z).V, torch.load(file)]:
    print(t.is_conj(), t.is_neg(), t.stride(), t.untyped_storage().data_ptr() == z.untyped_storage().data_ptr())
for show in (torch.view_as_real, np.asarray, lambda t: t.numpy(), lambda t: t.view(torch.int64)):
    try:
        show(c)
    except RuntimeError:
        print("rejected", tuple(show(c.resolve_conj()).shape))
print(c.numpy(force=True).strides)

n = torch.fft.ifft(z.real).imag
views = [n, n.T, n.real, n.conj(), n.resolve_conj(), z.imag.resolve_neg()]
for t in [*views, n.resolve_neg(), n.contiguous(), n * 2, n.mH @ n, n.cfloat()]:
    print(t.is_conj(), t.is_neg(), t.stride(), t.storage_offset())
for show in (np.asarray, lambda t: t.numpy(), lambda t: t.view(torch.int32)):
    try:
        show(n)
    except RuntimeError:
        print("rejected", show(n.resolve_neg()).shape[0])
print(n.numpy(force=True).strides)
