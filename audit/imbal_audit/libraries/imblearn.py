"""imbalanced-learn, and other packages that follow scikit-learn's interface."""

from imbal_audit.libraries.table import Library, table

_IMBLEARN = {
    "sampler interpolates": "ADASYN BorderlineSMOTE KMeansSMOTE SMOTE SMOTEENN SMOTETomek SVMSMOTE",
    "sampler": """AllKNN BaseOverSampler BaseSampler BaseUnderSampler ClusterCentroids CondensedNearestNeighbour
        EditedNearestNeighbours FunctionSampler InstanceHardnessThreshold NearMiss NeighbourhoodCleaningRule
        OneSidedSelection RandomOverSampler RandomUnderSampler RepeatedEditedNearestNeighbours SMOTEN SMOTENC
        TomekLinks""",
    "classifier": "BalancedBaggingClassifier BalancedRandomForestClassifier EasyEnsembleClassifier RUSBoostClassifier",
    "pipeline": "Pipeline",
    "pipeline spread": "make_pipeline",
    "splitter": "InstanceHardnessCV",
    "metric rare takes-labels": """classification_report_imbalanced geometric_mean_score
        macro_averaged_mean_absolute_error sensitivity_score sensitivity_specificity_support specificity_score""",
    "data-set pair": "make_imbalance",
}
_ENCODERS = {
    "transformer learns": """CatBoostEncoder GLMMEncoder JamesSteinEncoder LeaveOneOutEncoder MeanEncoder
        MeanMedianImputer MEstimateEncoder TargetEncoder WOEEncoder WoEEncoder""",
    "transformer encoded": "BinaryEncoder OneHotEncoder OrdinalEncoder",
}
_SELECTORS = {"transformer learns": "BorutaPy UMAP"}
_STATSMODELS = {"loss regression": "GLS OLS WLS ols"}
LIBRARIES = [
    Library("statsmodels", table(_STATSMODELS)),
    Library("imblearn", table(_IMBLEARN)),
    Library("category_encoders feature_engine", table(_ENCODERS)),
    Library("boruta umap", table(_SELECTORS)),
]
