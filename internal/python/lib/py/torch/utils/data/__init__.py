"""Datasets, samplers and loaders. A random index is an unknown value."""

__lazy__ = {
    "torch.utils.data.dataset": "Dataset IterableDataset Subset TensorDataset random_split",
    "torch.utils.data.sampler": "BatchSampler RandomSampler Sampler SequentialSampler SubsetRandomSampler "
    "WeightedRandomSampler",
    "torch.utils.data.dataloader": "DataLoader default_collate get_worker_info",
}
