"""The named tuples of torch.linalg."""

import torch

a = torch.eye(4, 3).expand(2, 4, 3)
factors = torch.linalg.svd(a, full_matrices=False)
print(len(factors), factors.U.stride(), factors.S.shape, factors.Vh.stride(), factors[-1].shape)
print(factors.U is factors[0], a.svd().V.stride())

q, r = torch.linalg.qr(a)
print(q.shape, q.is_contiguous(), q.mT.is_contiguous(), r.shape)
print(torch.linalg.eigh(r).eigenvectors.stride(), torch.linalg.eig(r).eigenvalues.dtype)
print(torch.linalg.inv_ex(r).info.dtype, torch.slogdet(r).logabsdet.shape, torch.linalg.lstsq(a, a).solution.stride())
print(len(torch.lu(r)), len(torch.lu(r, get_infos=True)))

try:
    torch.linalg.eigh(a)
except RuntimeError:
    print("raised before any output is read")
