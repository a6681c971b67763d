"""Mistakes that the random generators do not make, for the type of their exceptions. The input is 2x3."""

from .dice import Dice
from .spelling import Op, expression, statement

TORCH = """
$[1.5]
$['a']
$[$]
$[torch.zeros(1, dtype=torch.int16)]
$[0] = 'a'
$[0] = [1, 2, 3]
$[0] = torch.ones(2)
$[[0]] = torch.ones(2)
$[[0]] = torch.ones(3, dtype=torch.int64)
$.requires_grad_().add_(1)
$.requires_grad_().numpy()
($.requires_grad_() * 2).requires_grad_(False)
$.long().requires_grad_()
$.contiguous(memory_format=torch.channels_last)
$.T.contiguous(memory_format=torch.preserve_format)
$.as_strided((2,), (-1,))
$.as_strided((2,), (1,), -1)
$.as_strided((2,), (1, 1))
$.size(2)
$.stride(-3)
$.sum().size(0)
$.mT[0].mT
$.max(0)[2]
$.topk(4)[0]
$.imag
$.long() // 0
$.long() % 0
$.long() ** -1
$.div(2, rounding_mode='up')
$.clamp()
$.long().add(1, alpha=0.5)
$.bool() - 1
$.normal_(0, -1)
$.uniform_(1, 0)
$.bernoulli_(2.0)
$.norm('bad')
$.unsqueeze(0).norm(dim=(0, 1, 2))
$.repeat_interleave(1.5)
$.repeat_interleave(torch.ones(2), 0)
$.repeat_interleave(2, output_size=3)
$.index_select(0, $[0])
$.gather(0, $)
$.scatter(0, $, 1)
$.index_add(0, torch.zeros(1), $[:1])
$.nonzero(as_tuple=True)[2]
torch.where($ > 0, $)
torch.cat([])
torch.stack([])
torch.hstack([])
torch.tensor([[1], [1, 2]])
torch.tensor([300], dtype=torch.int8)
torch.full((2,), 300, dtype=torch.int8)
torch.zeros(-1)
torch.zeros(2, dtype=torch.int64, requires_grad=True)
torch.arange(0, 5, 0)
torch.arange(0, 5, -1)
torch.arange(2, dtype=torch.bool)
torch.linspace(0, 1, -1)
torch.eye(-1)
torch.rand(2, dtype=torch.int64)
torch.randn(2, dtype=torch.int64)
torch.randint(0, 0, (2,))
torch.randint(0, 3, (2,), dtype=torch.bool)
torch.randint(0, 2.5, (2,))
torch.randint(0, 2, (2,), dtype=torch.complex64)
torch.asarray([1], copy=False)
torch.meshgrid($[0], indexing='ji')[0]
torch.einsum('ij,jk', $)
torch.einsum('i', $)
torch.einsum('ij->k', $)
torch.einsum('ii', $)
torch.einsum('i1', $)
torch.from_numpy($.numpy()[0, 0])
torch.from_numpy($.numpy()[::-1])
torch.from_numpy($.numpy().astype(np.longdouble))
F.pad($, (1, 1), 'mirror')
F.pad($, (1,))
F.one_hot($)
F.one_hot($.long(), 0)
F.embedding($, $)
F.softmax($.long(), 0)
F.gelu($, approximate='fast')
F.gelu($.long())
F.celu($, 0)
F.layer_norm($, (2,))
F.layer_norm($.long(), (3,))
F.linear($.long(), $)
F.interpolate($, 2)
F.interpolate($[None], 2, 2.0)
F.interpolate($[None])
F.interpolate($[None], 2, mode='bilinear')
F.interpolate($[None], 2, mode='blurry')
F.interpolate($[None], 2, align_corners=True)
F.interpolate($[None], 2, antialias=True)
F.interpolate($[None], 2, recompute_scale_factor=True)
F.interpolate($[None], (2, 2))
F.interpolate($[None], scale_factor=(2, 2))
F.interpolate($[None], scale_factor=0.1)
F.max_pool1d($, 2, padding=2)
F.pad($, (1, 1), 'replicate', 1)
F.scaled_dot_product_attention($, $, $, $.long())
nn.Linear(4, 2)($)
nn.Linear(3, 2, dtype=torch.int64)($)
nn.BatchNorm1d(2)($)
nn.Dropout(2)($)
rearrange($, 'a b -> a b', c=2)
rearrange($, 'a (b c) -> a b c', c=-1)
reduce($, 'a b -> a', 'median')
"""

NUMPY = """
$[1.5]
$['a']
$[$]
$[..., ...]
$[0] = 'a'
$[0, 0] = $
$[$ > 0] = $
$[0] = np.ones(2)
$[[0]] = np.ones(2)
$[0, 0][()] = 1
np.broadcast_to($, (2, 3))[0] = 1
np.broadcast_to($, (2, 3))[9] = 1
$.T.reshape(6, copy=False)
$.reshape(6, order='K')
$.sum([0])
$.squeeze([0])
$.astype(np.int8) + 300
$.astype(np.int8).fill(300)
$.nonzero()[2]
np.array($.T, order='C', copy=False)
np.asarray($, dtype=np.float32, copy=False)
np.array([1], copy=False)
np.array([[1], [1, 2]])
np.array([$, $.T])
np.array([300], dtype=np.int8)
np.full(2, 300, dtype=np.int8)
np.zeros(-1)
np.zeros(2, order='K')
np.arange(0, 5, 0)
np.arange(3, dtype=np.bool)
np.linspace(0, 1, -1)
np.random.randint(0, 0, 2)
np.random.randint(0, 300, 2, dtype=np.int8)
np.random.randint(0, 3, 2, dtype=np.bool)
np.random.randint(0, 2, 2, dtype=np.float32)
np.where($ > 0, $)
np.concatenate([])
np.stack([])
np.concatenate([$], axis=0.5)
np.compress([[1]], $)
np.pad($, 1, 'mirror')
np.pad($, 1, 'edge', constant_values=1)
np.lib.stride_tricks.as_strided($, (2,), (8, 8))
"""


def random_op(dice: Dice, framework: str) -> Op:
    python = dice.choice((TORCH if framework == "torch" else NUMPY).strip().splitlines())
    return statement(python) if "] = " in python else expression(python)
