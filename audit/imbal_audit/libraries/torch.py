"""PyTorch, and the libraries that give it networks, loaders and devices."""

from imbal_audit.domain.models import Metric
from imbal_audit.interpret.builtins import mapping, same
from imbal_audit.interpret.catalog import Entry, Library, Type
from imbal_audit.semantics.arrays import (
    arithmetic,
    grouping,
    reductions,
    reshaping,
    sampling,
    siblings,
    statistics,
    subsets,
)
from imbal_audit.semantics.arrays.comparisons import Operator
from imbal_audit.semantics.models import restoring, splits
from imbal_audit.semantics.models.labels import Bundle
from imbal_audit.semantics.models.making import Make
from imbal_audit.semantics.networks import loading, passes
from imbal_audit.semantics.stores.files import Read, Write
from imbal_audit.semantics.stores.settings import handle
from imbal_audit.semantics.unknown import plot, show, summary

TENSOR, MODULE, LOSS = "torch.Tensor", "torch.nn.Module", "torch.nn.CrossEntropyLoss"
# As methods. A function takes the tensor first.
_OPERATIONS = [
    Entry("argmax", reductions.BestPosition(is_highest=True), "dim|axis:axis"),
    Entry("max", reductions.Best(is_highest=True, gives_position=True), "dim|axis:axis"),
    Entry("count_nonzero mean sum", reductions.total, "dim|axis:axis"),
    Entry("topk", passes.highest),
    Entry("eq", Operator("Equal"), "other"),
    Entry("ne", Operator("NotEqual"), "other"),
    Entry("ge gt", Operator("GreaterThan"), "other"),
    Entry("logical_and", arithmetic.Calculate("BitAnd"), "other"),
    Entry("matmul mm", arithmetic.Calculate("MatrixMultiply"), "other|mat2:other"),
    Entry("round", reshaping.Keep(rounds=True)),
    Entry("flip fliplr flipud roll rot90", siblings.perturb),
    Entry("clamp clone exp flatten log_softmax permute reshape sigmoid softmax squeeze t unsqueeze", reshaping.keep),
]
_TENSOR = Type(
    TENSOR,
    "array",
    [
        *_OPERATIONS,
        Entry(
            """bool byte contiguous cpu cuda detach div_ double expand_as float half int item long mul_ to type type_as
            view view_as""",
            reshaping.keep,
        ),
        Entry("numpy", reshaping.keep, returns="numpy.ndarray"),
        Entry("unfold", siblings.windows, "_ size step"),
        Entry("numel size", reductions.shape),
        Entry("items", loading.entries),
        Entry("backward", passes.backward),
        Entry("copy_ normal_ uniform_ zero_", passes.layers),
        Entry("step", passes.step),
        Entry("add_scalar add_scalars set_description set_postfix", show),
    ],
    [
        Entry("data logits", reshaping.network_output),
        Entry("loss", passes.own_loss),
        Entry("dataset", reshaping.wrapped_rows),
        Entry("indices", grouping.positions),
    ],
)
MODULE_METHODS = [
    Entry("__call__ forward", passes.Forward(TENSOR)),
    Entry("apply", passes.apply_to_layers),
    Entry("bfloat16 cpu cuda double float freeze half requires_grad_ to train", same),
    Entry("eval named_parameters parameters", passes.recognise, returns=MODULE),
    Entry("state_dict", passes.weights, returns=MODULE),
    Entry("load_state_dict", restoring.set_weights),
]
_MODULE = Type(MODULE, "model", MODULE_METHODS, [Entry("module", same)], "eval named_parameters parameters state_dict")
_LOSS = Type(LOSS, "model", [Entry("__call__ forward", passes.loss)], is_sealed=True)
LOADER = Entry("DataLoader", loading.loader, "dataset:data batch_size:size _ sampler * batch_sampler:sampler", TENSOR)
_CALLABLES = [
    Entry("Linear Module Sequential", Make("network"), returns=MODULE),
    Entry("ModuleDict", mapping),
    Entry("hub.load", passes.pretrained, returns=MODULE),
    Entry("compile DataParallel DistributedDataParallel script", same),
    Entry("HuberLoss L1Loss MSELoss SmoothL1Loss", Make("loss", metric=Metric("regression")), returns=LOSS),
    Entry(
        "BCELoss BCEWithLogitsLoss CrossEntropyLoss NLLLoss", passes.weighted_loss, "weight|pos_weight:weights", LOSS
    ),
    Entry(
        "binary_cross_entropy binary_cross_entropy_with_logits cross_entropy l1_loss mse_loss nll_loss",
        passes.weighted_loss,
        "* weight|pos_weight:weights",
    ),
    Entry("random_split", splits.random_parts, "dataset:data lengths:size"),
    LOADER,
    Entry("StackDataset TensorDataset", Bundle()),
    Entry("ConcatDataset", loading.joined),
    Entry("Subset", loading.subset, "dataset:data indices:key"),
    Entry("BatchSampler SubsetRandomSampler", same),
    Entry("DistributedSampler RandomSampler SequentialSampler", loading.every_row),
    Entry("WeightedRandomSampler", Make("sampler")),
    Entry(
        """abs as_tensor asarray BoolTensor ByteTensor DoubleTensor FloatTensor from_numpy IntTensor log log1p
        LongTensor nan_to_num normalize one_hot relu sqrt tanh Tensor tensor transpose Variable""",
        reshaping.keep,
    ),
    Entry("split tensor_split", splits.split_at, "tensor|input:data split_size_or_sections|indices:key dim:axis"),
    Entry("column_stack hstack", reshaping.Concatenate("flat or across")),
    *(entry._replace(parameters=entry.parameters and f"input:data {entry.parameters}") for entry in _OPERATIONS),
    Entry("cat concat vstack", reshaping.Concatenate(), "_ dim|axis:axis"),
    Entry("stack", reshaping.Concatenate(adds_an_axis=True), "_ dim|axis:axis"),
    Entry("nonzero where", reshaping.where),
    Entry("index_select", subsets.take, "input:data dim:axis index:key"),
    Entry("ones ones_like zeros zeros_like", passes.blank, "* dtype:mode"),
    Entry("normal rand rand_like randn randn_like", sampling.random),
    Entry("kaiming_normal_ kaiming_uniform_ normal_ uniform_ xavier_normal_ xavier_uniform_", passes.layers),
    Entry("bincount", statistics.frequencies),
    Entry("multinomial", sampling.weighted_positions, "input:weights"),
    Entry("randperm", sampling.shuffled),
    Entry("save", Write(), "obj:data f:path"),
    Entry("load", Read(), "f:path"),
    Entry("*", summary),
]
DEVICES = Type(
    "accelerate.Accelerator",
    "handle",
    [
        Entry("all_gather gather gather_for_metrics prepare setup setup_dataloaders unwrap_model", passes.passed_on),
        Entry("backward", passes.backward),
        Entry("*", show),
    ],
)
_NETWORKS = Entry("create_model from_name from_pretrained", passes.pretrained, returns=MODULE)
_GRAPHS = [
    LOADER._replace(parameters="dataset:data * sampler"),
    Entry("ImbalancedSampler", Make("sampler")),
]

LIBRARIES = [
    Library(
        "torch", _CALLABLES, [_TENSOR, _MODULE, _LOSS], aliases={"nn": "torch.nn", "torch": "torch"}, offers="training"
    ),
    Library("accelerate", [Entry("Accelerator", handle, returns=DEVICES.name)], [DEVICES]),
    Library("timm efficientnet_pytorch", [_NETWORKS]),
    Library("torch_geometric monai", _GRAPHS),
    Library("torchsampler catalyst", [Entry("BalanceClassSampler ImbalancedDatasetSampler", Make("sampler"))]),
    Library("torchinfo torchsummary torchviz", [Entry("*", plot)]),
]
