"""Keras, its tuner, and TensorFlow."""

from imbal_audit.domain.models import Metric
from imbal_audit.interpret.builtins import same
from imbal_audit.interpret.catalog import Entry, Library, Type
from imbal_audit.libraries.sklearn import CONFUSION, classifier
from imbal_audit.semantics.arrays import arithmetic, comparisons, reductions, reshaping, sampling, siblings, subsets
from imbal_audit.semantics.models import making, predicting, restoring
from imbal_audit.semantics.models.fitting import FitModel
from imbal_audit.semantics.models.labels import Bundle
from imbal_audit.semantics.models.making import Make, When
from imbal_audit.semantics.models.predicting import Predict
from imbal_audit.semantics.networks import graphs, images, loading, meters, passes, trainers
from imbal_audit.semantics.scoring.metrics import Score
from imbal_audit.semantics.stores.data_sets import DataSet
from imbal_audit.semantics.stores.files import Read, Write
from imbal_audit.semantics.unknown import plot, show

_ROWS = "tensorflow.data.Dataset"
_NETWORK = Type(
    "keras.Model",
    "model",
    [
        Entry("compile", making.compile_network, "optimizer:options loss _ metrics weighted_metrics:other"),
        Entry(
            "fit",
            FitModel(),
            "x:features y:labels _ _ _ callbacks validation_split:validation_share validation_data:validation "
            "* class_weight:classes",
        ),
        Entry("fit_generator", FitModel(), "generator:features * callbacks validation_data:validation"),
        Entry("train_on_batch", FitModel(is_a_step=True), "x:features y:labels"),
        Entry(
            "evaluate evaluate_generator test_on_batch",
            predicting.evaluate,
            "x|generator:features y:labels * sample_weight:weights",
        ),
        Entry("predict predict_generator predict_on_batch", Predict(), "x|generator:features"),
        Entry("predict_classes", Predict("labels"), "x:features"),
        Entry("__call__", passes.Forward()),
        Entry("save save_weights", Write(), "filepath:path"),
        Entry("set_weights", restoring.set_weights),
        Entry("load_weights", restoring.load_weights, "filepath:path"),
    ],
    [Entry("layers weights", passes.layers)],
    telling="compile evaluate evaluate_generator fit_generator predict_classes predict_generator train_on_batch",
)
_DATASET = Type(
    _ROWS,
    "array",
    [
        Entry("as_numpy_iterator map prefetch with_options", reshaping.view),
        Entry("shuffle", sampling.shuffle_each_time, "_ _ reshuffle_each_iteration:shuffle"),
        Entry("cache", sampling.keep_order),
        Entry("batch padded_batch", reshaping.Keep("batches")),
        Entry("unbatch", loading.unbatched),
        Entry("skip", subsets.End(is_last=True), "count:size"),
        Entry("filter", loading.where, "predicate:function"),
        Entry("concatenate", loading.joined),
        Entry("rejection_resample", loading.to_distribution),
        Entry("gradient", passes.backward),
        Entry("minimize", graphs.minimise),
        Entry("texts_to_matrix texts_to_sequences", images.transform),
    ],
    [Entry("class_indices class_names", reductions.no_rows)],
)
_BATCHES = Type(
    "tensorflow.keras.preprocessing.image.Iterator", "array", [Entry("next", loading.next_batch)], is_sealed=True
)
_GENERATOR = Type(
    "tensorflow.keras.preprocessing.image.ImageDataGenerator",
    "handle",
    [
        Entry("flow", images.flow, "x:features y:labels * save_to_dir:outputs subset", _BATCHES.name),
        Entry("flow_from_dataframe", loading.flow, "dataframe:features * subset"),
        Entry("flow_from_directory", images.Folder(), "directory:path * save_to_dir:outputs subset"),
        Entry("apply_transform random_transform", images.transform),
        Entry("*", show),
    ],
)
_GIVEN = "y_true:truth y_pred:predicted"
_METER = Type(
    "keras.metrics.Recall",
    "model",
    [
        Entry("__call__ update_state", meters.update_and_result, _GIVEN),
        Entry("result", meters.result),
        Entry("reset_state reset_states", same),
    ],
    is_sealed=True,
)
_SESSION = Type(
    "tensorflow.compat.v1.Session",
    "model",
    [Entry("run", graphs.run, "fetches:outputs feed_dict:features")],
    is_sealed=True,
)
_LOSS = Type("keras.losses.Loss", "model", [Entry("__call__", passes.loss)], is_sealed=True)
_TUNER = Type(
    "keras_tuner.Tuner",
    "model",
    [Entry("search", trainers.tune), Entry("get_best_models", trainers.best_networks)],
    [Entry("hypermodel", trainers.builder)],
    is_sealed=True,
)
_ON_TRAINING_ROWS = tuple(When("monitor", name, loses="stops early") for name in ("acc", "accuracy", "loss"))
_MODELS = [
    Entry("Sequential keras.Model models.Model", Make("network"), returns=_NETWORK.name),
    Entry("load_model", Read("network"), "filepath:path"),
    Entry("KerasClassifier", classifier()),
    Entry("EarlyStopping ReduceLROnPlateau", Make("callback", ("stops early",), _ON_TRAINING_ROWS), "monitor"),
    Entry(
        "ModelCheckpoint",
        Make(
            "callback",
            ("saves its best",),
            (When("save_best_only", True, gains="stops early"), *_ON_TRAINING_ROWS),
        ),
        "filepath:path monitor",
    ),
    Entry(
        "tensorflow.InteractiveSession v1.InteractiveSession tensorflow.Session v1.Session",
        passes.pretrained,
        returns=_SESSION.name,
    ),
    Entry("plot_model", plot),
]
_METRICS = [
    Entry(
        "Accuracy BinaryAccuracy CategoricalAccuracy SparseCategoricalAccuracy",
        Make("scorer", metric=Metric("accuracy", symmetry="always")),
        returns=_METER.name,
    ),
    Entry(
        "F1Score FalseNegatives FBetaScore Precision PrecisionAtRecall Recall RecallAtPrecision TruePositives",
        Make("scorer", metric=Metric("rare")),
        returns=_METER.name,
    ),
    Entry(
        "AUC",
        Make("scorer", (), (When("curve", "PR", metric=Metric("rare", suits_rare_classes=True)),), Metric("roc")),
        returns=_METER.name,
    ),
    Entry(
        "BinaryCrossentropy BinaryFocalCrossentropy CategoricalCrossentropy SparseCategoricalCrossentropy",
        Make("loss"),
        returns=_LOSS.name,
    ),
    Entry("Huber MeanAbsoluteError MeanSquaredError", Make("loss", metric=Metric("regression")), returns=_LOSS.name),
    Entry("math.confusion_matrix tensorflow.confusion_matrix", Score(CONFUSION), "labels:truth predictions:predicted"),
]
_DATA = [
    Entry(
        "cifar10.load_data cifar100.load_data fashion_mnist.load_data imdb.load_data mnist.load_data",
        DataSet("balanced", "two pairs"),
    ),
    Entry("Dataset.zip from_tensor_slices", Bundle(), returns=_ROWS),
    Entry("sample_from_datasets", loading.mixed, returns=_ROWS),
    Entry(
        "audio_dataset_from_directory image_dataset_from_directory text_dataset_from_directory",
        images.Folder(shuffles=True),
        "directory:path * shuffle subset",
        _ROWS,
    ),
    Entry(
        "ImageDataGenerator",
        images.Transform(harmless=("preprocessing_function", "rescale", "validation_split")),
        returns=_GENERATOR.name,
    ),
    Entry("timeseries_dataset_from_array", siblings.windows, "data _ sequence_length:size sequence_stride:step"),
    Entry("TimeseriesGenerator", siblings.windows, "data _ length:size _ stride:step"),
    Entry("load_img", images.read_image),
    Entry(
        """flip_left_right flip_up_down random_brightness random_contrast random_flip_left_right random_flip_up_down
        random_rotation random_shift random_zoom image.rot90""",
        siblings.perturb,
    ),
]
_OPERATIONS = [
    Entry(
        """cast constant convert_to_tensor expand_dims image.resize img_to_array one_hot pad_sequences
        preprocess_input reshape squeeze to_categorical""",
        reshaping.keep,
    ),
    Entry("layers.dense fully_connected tensorflow.matmul v1.matmul nn.sigmoid nn.softmax xw_plus_b", graphs.layer),
    Entry("sigmoid softmax", reshaping.keep),
    Entry("round", reshaping.Keep(rounds=True)),
    Entry("argmax", reductions.BestPosition(is_highest=True), "_ axis"),
    Entry("equal", graphs.equal, "_ y|x2:other"),
    Entry("greater greater_equal", comparisons.Operator("GreaterThan"), "_ y|x2:other"),
    Entry("where", reshaping.where),
    Entry("normalize", reshaping.keep),
    Entry("logical_and", arithmetic.Calculate("BitAnd"), "_ y|x2:other"),
    Entry("math.count_nonzero reduce_mean reduce_sum", reductions.total, "_ axis"),
    Entry("concat", reshaping.Concatenate(), "_ axis"),
    Entry("random.normal", sampling.random),
]
_TUNERS = Entry(
    "BayesianOptimization GridSearch Hyperband RandomSearch",
    Make("unknown"),
    "hypermodel:model objective:scoring",
    _TUNER.name,
)

LIBRARIES = [
    Library(
        "keras tensorflow tf_keras scikeras keras_preprocessing",
        [*_MODELS, *_METRICS, *_DATA, *_OPERATIONS],
        [_NETWORK, _DATASET, _BATCHES, _GENERATOR, _METER, _LOSS, _SESSION],
        aliases={"tf": "tensorflow"},
        offers="models",
    ),
    Library("keras_tuner kerastuner", [_TUNERS], [_TUNER]),
]
