def forward(self, x):
    B, T, C = x.size()
    q, k, v = self.qkv(x).split(C, dim=2)
    k = k.view(B, T, self.n_head, -1).transpose(1, 2)
    return k.reshape(B * self.n_head, T, -1)
