"""PyTorch Lightning."""

from imbal_audit.interpret.catalog import Entry, Library, Type
from imbal_audit.libraries import torchmetrics
from imbal_audit.libraries.torch import DEVICES, MODULE_METHODS
from imbal_audit.semantics.models.making import Make, When
from imbal_audit.semantics.networks import hooks
from imbal_audit.semantics.networks.hooks import CallHooks, Stage
from imbal_audit.semantics.stores.settings import handle

_SETTING_UP = "prepare_data", "setup"
_TRAINING = Stage("train_dataloader", "training_step", ("training_epoch_end", "on_train_epoch_end"))
_VALIDATION = Stage(
    "val_dataloader", "validation_step", ("validation_epoch_end", "on_validation_epoch_end", "on_validation_end")
)
_TEST = Stage("test_dataloader", "test_step", ("test_epoch_end", "on_test_epoch_end", "on_test_end"))
_PREDICTION = Stage("predict_dataloader", "predict_step")
_SCORED = "model dataloaders|test_dataloaders:validation * datamodule:table"
_TRAINER = Type(
    "lightning.Trainer",
    "model",
    [
        Entry(
            "fit",
            CallHooks("fit", _SETTING_UP, _VALIDATION, _TRAINING, plateau=("configure_optimizers", "monitor")),
            "model train_dataloaders|train_dataloader:features val_dataloaders:validation datamodule:table",
        ),
        Entry("validate", CallHooks("validate", _SETTING_UP, _VALIDATION), _SCORED),
        Entry("test", CallHooks("test", _SETTING_UP, _TEST), _SCORED),
        Entry("predict", CallHooks("predict", _SETTING_UP, _PREDICTION, only_predicts=True), _SCORED),
    ],
    is_sealed=True,
)
_REMEMBER = Entry("save_hyperparameters", hooks.KeepArguments("hparams"))
_DATA_MODULE = Type("lightning.LightningDataModule", "array", [_REMEMBER])
_MODULE = Type(
    "lightning.LightningModule",
    "model",
    [*MODULE_METHODS, Entry("log log_dict", hooks.log, "* on_epoch:average"), _REMEMBER],
    is_sealed=True,
)
_UNWATCHED = "epoch loss step train_acc train_loss train/loss"
_WATCHING = (
    When("monitor", gains="stops early"),
    *(When("monitor", name, loses="stops early") for name in _UNWATCHED.split()),
)
_CALLABLES = [
    Entry("LightningModule", Make("network"), returns=_MODULE.name),
    Entry("Trainer from_argparse_args", Make("unknown"), "* callbacks|checkpoint_callback:callbacks", _TRAINER.name),
    Entry("EarlyStopping", Make("callback", (), _WATCHING), "monitor"),
    Entry("ModelCheckpoint", Make("callback", (), (*_WATCHING, When("save_top_k", -1, loses="stops early")))),
    Entry("Fabric", handle, returns=DEVICES.name),
    *torchmetrics.CALLABLES,  # which began here
]

LIBRARIES = [Library("lightning pytorch_lightning", _CALLABLES, [_TRAINER, _MODULE, _DATA_MODULE], offers="training")]
