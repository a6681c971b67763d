"""The older name of timm.layers."""

__lazy__ = {"timm.layers": "DropPath drop_path to_2tuple to_3tuple to_4tuple to_ntuple trunc_normal_"}
