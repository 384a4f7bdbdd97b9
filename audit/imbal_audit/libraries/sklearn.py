"""scikit-learn."""

from imbal_audit.libraries.table import Library, table

ACCURACY_NAMES = {
    *("accuracy", "acc", "binary_accuracy", "categorical_accuracy", "sparse_categorical_accuracy"),
    *("error", "merror", "binary_error", "multi_error"),
}
RARE_CLASS_NAMES = (
    "f1",
    "recall",
    "precision",
    "average_precision",
    "balanced",
    "matthews",
    "jaccard",
    "aucpr",
    "prauc",
)
REGRESSION_WORDS = ("r2", "mse", "mae", "squared", "absolute", "explained_variance", "deviance", "max_error", "huber")

_ESTIMATORS = {
    "classifier": """AdaBoostClassifier BaggingClassifier BernoulliNB CalibratedClassifierCV CategoricalNB ComplementNB
        ClassifierMixin DecisionTreeClassifier DummyClassifier ExtraTreeClassifier ExtraTreesClassifier
        FixedThresholdClassifier GaussianNB GaussianProcessClassifier GradientBoostingClassifier
        HistGradientBoostingClassifier KNeighborsClassifier LabelPropagation LabelSpreading LinearDiscriminantAnalysis
        LogisticRegression MLPClassifier MultinomialNB QuadraticDiscriminantAnalysis RadiusNeighborsClassifier
        RandomForestClassifier""",
    "classifier no-proba": "LinearSVC NuSVC PassiveAggressiveClassifier Perceptron RidgeClassifier SVC",
    "classifier no-scores": """ClassifierChain MultiOutputClassifier NearestCentroid OneVsOneClassifier
        OneVsRestClassifier OutputCodeClassifier SelfTrainingClassifier SGDClassifier StackingClassifier
        VotingClassifier""",
    "classifier searches": "LogisticRegressionCV",
    "classifier searches own-scoring tunes-threshold": "TunedThresholdClassifierCV",
    "classifier searches own-scoring accuracy-with-cv no-proba": "RidgeClassifierCV",
    "regressor": """ARDRegression BayesianRidge CCA ElasticNet IsotonicRegression KernelRidge Lars Lasso LassoLars
        LassoLarsIC LinearRegression LinearSVR MultiTaskElasticNet MultiTaskLasso NuSVR OrthogonalMatchingPursuit
        PLSCanonical PLSRegression RegressorChain RegressorMixin Ridge SVR""",
    "regressor searches": """ElasticNetCV LarsCV LassoCV LassoLarsCV MultiTaskElasticNetCV MultiTaskLassoCV
        OrthogonalMatchingPursuitCV RidgeCV""",
    "detector": "EllipticEnvelope IsolationForest LocalOutlierFactor OneClassSVM SGDOneClassSVM",
    "clusterer": """AffinityPropagation AgglomerativeClustering BayesianGaussianMixture Birch BisectingKMeans DBSCAN
        GaussianMixture HDBSCAN KMeans MeanShift MiniBatchKMeans NearestNeighbors OPTICS SpectralClustering""",
    "search searches": "GridSearchCV HalvingGridSearchCV HalvingRandomSearchCV RandomizedSearchCV",
    "search searches learns": "RFECV SequentialFeatureSelector",
    "search learns": "RFE",
    "transformer learns scaled": """MaxAbsScaler MinMaxScaler PowerTransformer QuantileTransformer RobustScaler
        StandardScaler""",
    "transformer learns": """CountVectorizer DictionaryLearning FactorAnalysis FastICA FeatureAgglomeration
        GenericUnivariateSelect Imputer IncrementalPCA Isomap IterativeImputer KBinsDiscretizer KernelPCA KNNImputer
        LatentDirichletAllocation LocallyLinearEmbedding MiniBatchDictionaryLearning MiniBatchNMF MiniBatchSparsePCA
        NeighborhoodComponentsAnalysis NMF PCA SelectFdr SelectFpr SelectFromModel SelectFwe SelectKBest
        SelectPercentile SimpleImputer SparsePCA TargetEncoder TfidfTransformer TfidfVectorizer TruncatedSVD TSNE
        VarianceThreshold""",
    "transformer encoded": "DictVectorizer OneHotEncoder OrdinalEncoder",
    "transformer of-labels": "LabelBinarizer MultiLabelBinarizer",
    "transformer of-labels coded": "LabelEncoder",
    "transformer": """Binarizer FeatureHasher FunctionTransformer HashingVectorizer MissingIndicator Normalizer
        PolynomialFeatures SplineTransformer""",
    "compound": "ColumnTransformer FeatureUnion",
    "compound spread": "make_column_transformer make_union",
    "pipeline plain": "Pipeline",
    "pipeline plain spread": "make_pipeline",
}
_SPLITTING = {
    "train-test-split": "train_test_split",
    "splitter": """GroupKFold LeaveOneGroupOut LeaveOneOut LeavePGroupsOut LeavePOut RepeatedStratifiedKFold
        StratifiedGroupKFold StratifiedKFold TimeSeriesSplit""",
    "splitter shuffles": "GroupShuffleSplit StratifiedShuffleSplit",
    "splitter unstratified": "KFold RepeatedKFold",
    "splitter unstratified shuffles": "ShuffleSplit",
    "splitter predefined": "PredefinedSplit",
    "cross-validation": """cross_val_score cross_validate learning_curve permutation_test_score validation_curve
        LearningCurveDisplay.from_estimator ValidationCurveDisplay.from_estimator""",
    "cross-validation predicts": "cross_val_predict",
}
_METRICS = {
    "metric accuracy symmetric takes-labels": "accuracy_score hamming_loss zero_one_loss",
    "metric accuracy": "top_k_accuracy_score",
    "metric rare takes-labels averages": "fbeta_score precision_recall_fscore_support precision_score recall_score",
    "metric rare takes-labels averages symmetric-unweighted": "f1_score jaccard_score",
    "metric rare takes-labels": """balanced_accuracy_score class_likelihood_ratios classification_report
        confusion_matrix multilabel_confusion_matrix ConfusionMatrixDisplay.from_predictions""",
    "metric rare takes-labels symmetric": "cohen_kappa_score matthews_corrcoef",
    "metric rare ranks": "average_precision_score PrecisionRecallDisplay.from_predictions",
    "metric rare ranks curve": "precision_recall_curve",
    "metric rare": "confusion_matrix_at_thresholds",
    "metric roc ranks": "roc_auc_score DetCurveDisplay.from_predictions RocCurveDisplay.from_predictions",
    "metric roc ranks curve": "det_curve roc_curve",
    "metric loss": "brier_score_loss calibration_curve d2_brier_score d2_log_loss_score hinge_loss log_loss",
    "metric regression symmetric": """explained_variance_score max_error mean_absolute_error
        mean_absolute_percentage_error mean_squared_error mean_squared_log_error median_absolute_error r2_score
        root_mean_squared_error root_mean_squared_log_error""",
    "metric-of-model rare": """plot_confusion_matrix plot_precision_recall_curve ConfusionMatrixDisplay.from_estimator
        PrecisionRecallDisplay.from_estimator""",
    "metric-of-model roc": "plot_roc_curve DetCurveDisplay.from_estimator RocCurveDisplay.from_estimator",
    "area": "auc",
    "make-scorer": "make_scorer",
    "same": "get_scorer FrozenEstimator check_cv",
}
_DATA = {
    "data-set balanced": "fetch_20newsgroups fetch_olivetti_faces load_digits load_iris load_wine",
    "data-set balanced pair": """make_blobs make_circles make_classification make_gaussian_quantiles make_hastie_10_2
        make_moons""",
    "data-set regression": "fetch_california_housing load_boston load_diabetes load_linnerud",
    "data-set regression pair": "make_friedman1 make_regression",
    "data-set": "fetch_covtype fetch_kddcup99 fetch_openml load_breast_cancer",
    "learn learns scaled": "maxabs_scale minmax_scale power_transform quantile_transform robust_scale scale",
    "class-weights": "compute_sample_weight",
    "mapping": "Bunch",
    "binarize": "binarize",
    "bootstrap": "resample",
    "keep-each": "check_X_y indexable shuffle",
    "keep": "check_array column_or_1d label_binarize normalize",
    "take": "_safe_indexing",
    "copy unfitted": "clone",
    "write": "dump",
    "read": "load",
    "rank-features": "chi2 f_classif mutual_info_classif",
    "summary": "compute_class_weight export_graphviz permutation_importance plot_tree",
}
LIBRARIES = [Library("sklearn cuml dask_ml sklearnex", table(_ESTIMATORS | _SPLITTING | _METRICS | _DATA))]
