import torch
from torch import nn
from torch.autograd import Function, Variable
from torch.utils.checkpoint import checkpoint

weight = nn.Parameter(torch.ones(2, 3))


def tracked():
    return (weight * 2).requires_grad


with torch.no_grad():
    with torch.enable_grad():
        print(tracked())
    print(tracked(), torch.is_grad_enabled())
    weight.mul_(2)
with torch.inference_mode():
    print(tracked())
with torch.set_grad_enabled(False):
    print(tracked())
torch.set_grad_enabled(False)
print(tracked())
torch.set_grad_enabled(True)
print([wrap(tracked)() for wrap in (torch.no_grad, torch.no_grad(), torch.inference_mode(False), torch.inference_mode)])
print(torch.set_grad_enabled(False)(tracked)(), tracked())


@torch.no_grad()
def twice():
    yield tracked()
    yield tracked()


print([(inside, tracked()) for inside in twice()])


class Reverse(Function):
    @staticmethod
    def forward(ctx, x, scale):
        ctx.save_for_backward(x)
        ctx.scale = scale
        print(ctx.needs_input_grad, tracked())
        signs = x.T.sign()
        ctx.mark_non_differentiable(signs)
        return x, x.T * scale, signs


for x in (weight, torch.ones(2, 3)):
    print([(out is x, out.requires_grad, out.stride()) for out in Reverse.apply(x, 2)])
print(Variable(weight).requires_grad, Variable(torch.ones(2), requires_grad=True).is_leaf, isinstance(weight, Variable))
for reentrant in (True, False):
    print(checkpoint(lambda x: print(tracked()) or x.T * 2, weight * 2, use_reentrant=reentrant).requires_grad)

torch.manual_seed(0)
torch.backends.cudnn.benchmark = True
with torch.autocast("cpu", enabled=False):
    print(torch.jit.is_scripting(), torch.get_default_dtype(), torch.__version__ >= "2.2", torch.__version__ < (1, 13))
optimizer = torch.optim.AdamW([{"params": weight}], lr=0.5)
optimizer.zero_grad()
print(optimizer.param_groups[0]["lr"], len(optimizer.param_groups[0]["params"]))
