import torch

x = torch.arange(6).view(2, 3)
column = x[:, 1]
column += 10
flat = x.T.reshape(-1)
print(flat, column.data_ptr() - x.data_ptr(), flat.data_ptr() == x.data_ptr())
