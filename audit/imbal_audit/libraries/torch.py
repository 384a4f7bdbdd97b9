"""PyTorch."""

from imbal_audit.libraries.table import Library, table

_CALLABLES = {
    "network": "Linear Module Sequential",
    "loss regression": "HuberLoss L1Loss MSELoss SmoothL1Loss",
    "random-split": "random_split",
    "bundle": "DataLoader TensorDataset",
    "take": "Subset",
    "same": "SubsetRandomSampler",
    "keep": "as_tensor FloatTensor from_numpy log_softmax LongTensor sigmoid softmax squeeze Tensor tensor Variable",
    "keep rounds": "round",
    "concatenate": "cat stack",
    "best-position": "argmax",
    "best pair": "max",
    "total": "mean sum",
    "comparison Equal": "eq",
    "shuffled": "randperm",
    "write": "save",
    "read": "load",
    "summary": "*",
}
_METHODS = {
    "backward": "backward",
    "keep": """bool clone contiguous cpu cuda detach double float int item long numpy permute sigmoid softmax to
        unsqueeze view""",
}
_TORCHMETRICS = {"scorer accuracy": "Accuracy BinaryAccuracy", "scorer": "*"}
_VISION = {"data-set balanced": "CIFAR10 CIFAR100 FashionMNIST MNIST"}
LIBRARIES = [
    Library("torchvision", table(_VISION)),
    Library("torch", table(_CALLABLES), table(_METHODS)),
    Library("torchmetrics", table(_TORCHMETRICS)),
]
