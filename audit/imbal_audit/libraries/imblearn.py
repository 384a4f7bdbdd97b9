"""imbalanced-learn."""

from imbal_audit.interpret.catalog import Entry, Library, Type
from imbal_audit.libraries.sklearn import LABELS, ON_LABELS, classifier
from imbal_audit.semantics.models import attributes, fitting
from imbal_audit.semantics.models.making import Make, When
from imbal_audit.semantics.networks import loading
from imbal_audit.semantics.scoring.metrics import Score
from imbal_audit.semantics.stores.data_sets import DataSet

_BY_CLASS = ON_LABELS._replace(suits_rare_classes=True, is_by_class=True)
_CALLABLES = [
    Entry("ADASYN BorderlineSMOTE KMeansSMOTE SMOTE SMOTEENN SMOTETomek SVMSMOTE", Make("sampler", ("interpolates",))),
    Entry(
        "BaseOverSampler BaseSampler BaseUnderSampler ClusterCentroids RandomOverSampler SMOTEN SMOTENC",
        Make("sampler"),
    ),
    Entry(
        """AllKNN CondensedNearestNeighbour EditedNearestNeighbours InstanceHardnessThreshold NearMiss
        NeighbourhoodCleaningRule OneSidedSelection RepeatedEditedNearestNeighbours TomekLinks""",
        Make("sampler"),
    ),
    Entry("RandomUnderSampler", Make("sampler", ("only removes",), (When("replacement", True, loses="only removes"),))),
    Entry("FunctionSampler", Make("sampler"), "* func:function"),
    Entry(
        "BalancedBaggingClassifier BalancedRandomForestClassifier EasyEnsembleClassifier RUSBoostClassifier",
        classifier("weighs classes"),
    ),
    Entry("Pipeline", Make("pipeline"), "steps"),
    Entry("make_pipeline", Make("pipeline")),
    Entry("InstanceHardnessCV", Make("splitter")),
    Entry(
        """classification_report_imbalanced geometric_mean_score macro_averaged_mean_absolute_error
        sensitivity_specificity_support""",
        Score(ON_LABELS._replace(suits_rare_classes=True)),
        LABELS,
    ),
    Entry("sensitivity_score", Score(_BY_CLASS), LABELS),
    Entry("specificity_score", Score(_BY_CLASS, true_class=0), LABELS),
    Entry("BalancedBatchGenerator", loading.balanced_batches, "X:features"),
    Entry("fetch_datasets", DataSet("skewed")),
    Entry("make_imbalance", DataSet(shape="pair")),
]
_SAMPLER = Type(
    "imblearn.over_sampling.RandomOverSampler",
    "model",
    [Entry("fit_resample fit_sample", fitting.fit_resample, "X:features y:labels")],
    [Entry("sample_indices_", attributes.sampled_positions)],
    telling="fit_resample fit_sample",
)
LIBRARIES = [
    Library(
        "imblearn",
        _CALLABLES,
        [_SAMPLER],
        exports={"imblearn.pipeline": "Pipeline make_pipeline"},
        offers="estimators",
        signs="fit_resample fit_sample SMOTE",
    )
]
