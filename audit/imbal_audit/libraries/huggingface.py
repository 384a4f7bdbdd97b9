"""Hugging Face's `datasets`, `transformers` and `evaluate`."""

from imbal_audit.domain.models import Metric
from imbal_audit.interpret import builtins
from imbal_audit.interpret.catalog import Entry, Library, Type
from imbal_audit.libraries.torch import MODULE
from imbal_audit.semantics.arrays import frames, reshaping, subsets
from imbal_audit.semantics.models.making import Make, When
from imbal_audit.semantics.networks import images, loading, meters, passes, trainers
from imbal_audit.semantics.stores.files import Read, Write
from imbal_audit.semantics.unknown import show

_ROWS = "datasets.Dataset"
_DATASET = Type(
    _ROWS,
    "array",
    [
        Entry(
            """add_column cast cast_column class_encode_column flatten_indices map rename_column
            rename_columns select_columns set_format set_transform shuffle sort to_tf_dataset with_format
            with_transform""",
            reshaping.view,
        ),
        Entry("remove_columns", subsets.drop, "column_names:columns"),
        Entry("to_pandas", reshaping.view, returns="pandas.DataFrame"),
        Entry("filter", loading.where, "function"),
        Entry("select", loading.subset, "indices:key"),
        Entry(
            "train_test_split", loading.SplitByName(("train", "test")), "_ _ shuffle stratify_by_column:stratify", _ROWS
        ),
        Entry("save_to_disk", Write(), "dataset_path:path"),
    ],
)
_GIVEN = "* predictions|prediction_scores:predicted references:truth average"
_METER = Type(
    "evaluate.EvaluationModule",
    "model",
    [Entry("add add_batch", meters.update, _GIVEN), Entry("compute", meters.result, _GIVEN)],
    is_sealed=True,
)
_NAMED = meters.NamedMeters(
    {
        "accuracy": Metric("accuracy", symmetry="always"),
        "f1": Metric("rare", "labels", "unless weighted", averages=True),
        "precision": Metric("rare", "labels", averages=True),
        "recall": Metric("rare", "labels", averages=True),
        "roc_auc": Metric("roc", "scores"),
    }
)
_DATASETS = [
    Entry(
        "load_dataset",
        loading.NamedSplits(("train", "validation", "test")),
        "path:name name:key * data_dir|data_files:path split:subset",
        _ROWS,
    ),
    Entry("from_dict from_list", frames.table, "mapping:data", _ROWS),
    Entry("from_pandas", reshaping.Keep("table"), returns=_ROWS),
    Entry("from_csv from_json from_parquet", Read("table"), "path_or_paths:path", _ROWS),
    Entry("load_from_disk", Read(), "dataset_path:path"),
    Entry("DatasetDict", builtins.mapping),
    Entry("concatenate_datasets", loading.joined, returns=_ROWS),
    Entry("interleave_datasets", loading.mixed, returns=_ROWS),
    Entry("load_metric", _NAMED, returns=_METER.name),
]
_TOKENIZER = Type(
    "transformers.PreTrainedTokenizerBase",
    "handle",
    [Entry("__call__ batch_encode_plus encode encode_plus pad tokenize", images.transform), Entry("*", show)],
)
_EVALUATE = trainers.Evaluate(("predictions", "label_ids"))
_TRAINER = Type(
    "transformers.Trainer",
    "model",
    [
        Entry("train", trainers.Train(_EVALUATE)),
        Entry("evaluate", _EVALUATE, "eval_dataset:features"),
        Entry("predict", _EVALUATE._replace(gives_predictions=True), "test_dataset:features"),
        Entry("add_callback", trainers.add_callback),
        Entry("save_model", trainers.save_network, "output_dir:path"),
        Entry("log log_metrics save_metrics", show),
    ],
    is_sealed=True,
)
_MODEL = Type("transformers.PreTrainedModel", "model", [Entry("save_pretrained", Write(), "save_directory:path")])
_TRANSFORMERS = [
    Entry("from_pretrained", passes.FromHub(("Extractor", "Processor", "Tokenizer"), _TOKENIZER.name), returns=MODULE),
    Entry("PreTrainedModel", Make("network"), returns=MODULE),
    Entry(
        "Trainer",
        Make("network"),
        "model args:options _ train_dataset:features eval_dataset:validation * compute_metrics:metrics callbacks",
        _TRAINER.name,
    ),
    Entry("TrainingArguments", Make("callback", (), (When("load_best_model_at_end", True, gains="stops early"),))),
    Entry("EarlyStoppingCallback", Make("callback", ("stops early",))),
]

LIBRARIES = [
    Library("datasets", _DATASETS, [_DATASET], offers="rows", has_common_name=True),
    Library("evaluate", [Entry("combine load", _NAMED, returns=_METER.name)], [_METER], has_common_name=True),
    Library("transformers", _TRANSFORMERS, [_TOKENIZER, _TRAINER, _MODEL], offers="training", has_common_name=True),
]
