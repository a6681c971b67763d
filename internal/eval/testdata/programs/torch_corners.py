import torch
import torch.nn.functional as F
from torch import nn

ones, attend = torch.ones, F.scaled_dot_product_attention


def mask(values):
    return torch.tensor(values, dtype=torch.uint8)


def assigned(index, value):
    x = ones(2, 3)
    x[index] = value
    return x


for call in (
    lambda: ones(1, 6)[mask([0])],
    lambda: ones(3, 6)[mask([2, 0, 1])],
    lambda: ones(6)[mask(0)],
    lambda: ones(2, 6)[mask([0])],
    lambda: assigned(mask([1, 1]), 1),
    lambda: assigned(mask([1, 1]), ones(2, 3)),
    lambda: assigned(mask(1), 1),
    lambda: attend(ones(2, 3, 2, 4), ones(2, 3, 5, 4), ones(2, 3, 5, 4), ones(5)),
    lambda: attend(ones(2, 3, 2, 4), ones(2, 3, 5, 4), ones(2, 3, 5, 4), ones(5), 0.5),
    lambda: attend(ones(3, 2, 4), ones(3, 5, 4), ones(3, 5, 4), ones(5)),
    lambda: F.dropout(ones(2, 2).int()),
    lambda: F.dropout(ones(2, 2).cfloat()),
    lambda: torch.multinomial(ones(2).int(), 1),
    lambda: F.batch_norm(ones(2, 2).int(), ones(2), ones(2), ones(2), ones(2)),
    lambda: F.adaptive_avg_pool2d(ones(2, 2), (1, 1)),
    lambda: F.cross_entropy(ones(2, 3), torch.tensor(0)),
    lambda: nn.TripletMarginLoss(0.0),
    lambda: nn.TripletMarginWithDistanceLoss(margin=0.0),
):
    try:
        result = call()
    except Exception as error:
        print(type(error).__name__)
    else:
        print(tuple(result.shape), result.stride())

print(nn.Embedding(4, 2, 1, 1.0, 3.0, True, True), nn.EmbeddingBag(4, 2, 1.0, 3.0, True, "sum", padding_idx=1))
print(nn.RNNCell(4, 2, False, "relu"), nn.TripletMarginWithDistanceLoss(), nn.LinearCrossEntropyLoss(4, 3))
