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
