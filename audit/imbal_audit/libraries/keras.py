"""Keras and TensorFlow."""

from imbal_audit.libraries.table import Library, table

_CALLABLES = {
    "network": "Sequential keras.Model models.Model",
    "read network": "load_model",
    "classifier": "KerasClassifier",
    "scorer accuracy": "Accuracy BinaryAccuracy CategoricalAccuracy SparseCategoricalAccuracy",
    "scorer rare": """F1Score FalseNegatives FBetaScore Precision PrecisionAtRecall Recall RecallAtPrecision
        TruePositives""",
    "scorer roc": "AUC",
    "loss": "BinaryCrossentropy BinaryFocalCrossentropy CategoricalCrossentropy SparseCategoricalCrossentropy",
    "loss regression": "Huber MeanAbsoluteError MeanSquaredError",
    "metric rare takes-labels": "math.confusion_matrix",
    "data-set balanced two-parts": """cifar10.load_data cifar100.load_data fashion_mnist.load_data imdb.load_data
        mnist.load_data""",
    "keep": "cast constant convert_to_tensor expand_dims pad_sequences reshape sigmoid softmax squeeze to_categorical",
    "keep rounds": "round",
    "bundle": "from_tensor_slices",
    "best-position": "argmax",
}
LIBRARIES = [
    Library(
        "keras tensorflow tf_keras scikeras",
        table(_CALLABLES),
        table({"keep": "batch cache prefetch shuffle", "end": "skip"}),
    )
]
