import torch
import torch.nn.functional as F
from einops.layers.torch import Rearrange, Reduce
from torch import nn
from torch.nn.modules.batchnorm import _BatchNorm
from torch.nn.modules.conv import _ConvNd
from torch.nn.modules.utils import _pair


def show(layer, *shapes):
    print(layer)
    print("  ", [(name, tuple(t.shape)) for name, t in layer.state_dict().items()])
    for shape in shapes:
        try:
            result = layer(torch.ones(shape))
        except Exception as error:
            print("  ", type(error).__name__)
        else:
            result = result[0] if isinstance(result, tuple) else result
            print("  ", tuple(result.shape), result.stride(), result.requires_grad)


image, sequence = (2, 4, 6, 6), (2, 3, 4)
for layer in (
    *(
        nn.Conv2d(4, 2, 3, 2, 1, groups=2),
        nn.Conv2d(4, 2, 2, padding="same", dilation=3, bias=False, padding_mode="reflect"),
    ),
    *(
        nn.ConvTranspose2d(4, 2, 3, 2, 1, 1),
        nn.BatchNorm2d(4),
        nn.BatchNorm2d(4, affine=False, track_running_stats=False),
    ),
    *(nn.InstanceNorm2d(4, affine=True), nn.SyncBatchNorm(4), nn.GroupNorm(2, 4), nn.LayerNorm((6, 6)), nn.RMSNorm(6)),
    *(nn.MaxPool2d(2, return_indices=True), nn.AvgPool2d(3, 1), nn.AvgPool1d(2), nn.AdaptiveAvgPool2d((None, 1))),
    *(nn.AdaptiveMaxPool2d(2), nn.MaxPool3d(2), nn.Dropout(), nn.Dropout2d(0.1), nn.Flatten(), nn.Unflatten(1, (2, 2))),
    *(nn.ZeroPad2d(1), nn.ConstantPad1d((1, 0), 2), nn.ReflectionPad2d(1), nn.ReplicationPad2d(2), nn.CircularPad2d(1)),
    *(nn.Upsample(scale_factor=2), nn.UpsamplingBilinear2d(3), nn.PixelShuffle(2), nn.PixelUnshuffle(2), nn.Unfold(2)),
    *(
        nn.ReLU(True),
        nn.ReLU6(),
        nn.LeakyReLU(0.1, True),
        nn.ELU(),
        nn.GELU("tanh"),
        nn.PReLU(4),
        nn.Hardtanh(),
        nn.GLU(),
    ),
    *(
        nn.Softmax(1),
        nn.Softmax2d(),
        nn.Softplus(),
        nn.Threshold(1, 2),
        nn.Hardshrink(),
        nn.Hardswish(),
        nn.Identity(1),
    ),
    *(nn.Linear(4, 5), nn.LSTM(4, 5, 2, batch_first=True), nn.GRU(4, 2, bias=False, bidirectional=True), nn.RNN(4, 2)),
    *(Rearrange("b (c p) ... -> b ... c p", p=2), Reduce("b c ... -> b c", "mean")),
    nn.TransformerEncoder(nn.TransformerEncoderLayer(4, 2, 8, batch_first=True), 2),
):
    show(layer, image, sequence)
for layer in (
    nn.Embedding(5, 2, -1),
    nn.MultiheadAttention(4, 2, kdim=3, add_bias_kv=True),
    nn.LSTMCell(2, 3),
    nn.Fold(4, 2),
):
    show(layer)

model = nn.Transformer(4, 2, 1, 1, 8, batch_first=True)
mask = model.generate_square_subsequent_mask(5)
print(list(model.state_dict()), model(torch.ones(sequence), torch.ones(2, 5, 4), tgt_mask=mask).stride())
print(nn.ConvTranspose2d(4, 2, 3, 2)(torch.ones(image), output_size=(14, 13)).shape)
table = nn.Embedding.from_pretrained(torch.ones(2, 5).T)
print(table.weight.stride(), table(torch.zeros(3, dtype=torch.long)).requires_grad)
scores, classes = torch.ones(2, 3), torch.zeros(2, dtype=torch.long)
print(nn.CrossEntropyLoss(reduce=False)(scores, classes).shape, nn.NLLLoss()(scores, classes).shape)
for loss in (nn.L1Loss, nn.MSELoss, nn.SmoothL1Loss, nn.HuberLoss, nn.KLDivLoss, nn.BCELoss, nn.BCEWithLogitsLoss):
    print(loss(reduction="none")(torch.ones(3, 2).T, scores).stride(), loss()(scores, scores).shape)
print(F.leaky_relu_(scores, 0.1) is scores, F.upsample_bilinear(torch.ones(image), scale_factor=2).shape)
print(
    scores.new(4, 5).shape,
    scores.new([4, 5]).shape,
    scores.new().resize_as_(scores).stride(),
    classes.ger(classes).shape,
)


class Scaled(nn.Conv2d):
    def reset_parameters(self):
        print("reset", self.stride, self.padding, self.weight.shape)

    def forward(self, x):
        return self._conv_forward(x, self.weight * 2, self.bias)


print(Scaled(4, 2, (1, 3), 2)(torch.ones(image)).shape, _pair(2), _pair([1, 2]))
print(
    issubclass(Scaled, _ConvNd),
    isinstance(nn.InstanceNorm2d(2), _BatchNorm),
    isinstance(nn.ZeroPad2d(1), nn.ConstantPad2d),
)

for make in (
    *(
        lambda: nn.Conv2d(3, 4, 1, groups=2),
        lambda: nn.Conv1d(1, 1, 1, 2, "same"),
        lambda: nn.GroupNorm(3, 4),
        lambda: nn.Dropout(2),
    ),
    *(
        lambda: nn.MultiheadAttention(5, 2),
        lambda: nn.Embedding(2, 2, 2),
        lambda: nn.Hardtanh(1, 0),
        lambda: nn.Linear(-1, 2),
    ),
    *(lambda: nn.init.xavier_uniform_(torch.ones(3)), lambda: nn.init.calculate_gain("gelu"), lambda: nn.LSTM(2, 0)),
    lambda: nn.init.zeros_(nn.Linear(2, 2, bias=False).bias),
):
    try:
        make()
    except Exception as error:
        print(type(error).__name__)
print(nn.init._calculate_fan_in_and_fan_out(torch.ones(image)), round(nn.init.calculate_gain("leaky_relu", 0.2), 6))
