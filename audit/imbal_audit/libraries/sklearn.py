"""scikit-learn, and the libraries that mirror it."""

from imbal_audit.domain.models import Metric, ModelTrait
from imbal_audit.interpret import builtins
from imbal_audit.interpret.catalog import Entry, Library, Type
from imbal_audit.semantics.arrays import comparisons, reshaping, sampling, subsets
from imbal_audit.semantics.arrays.reductions import no_rows
from imbal_audit.semantics.arrays.siblings import windows
from imbal_audit.semantics.models import attributes, fitting, making, predicting, splits
from imbal_audit.semantics.models.making import Make, When
from imbal_audit.semantics.models.predicting import Predict
from imbal_audit.semantics.models.training import CrossValidate
from imbal_audit.semantics.scoring import metrics
from imbal_audit.semantics.scoring.metrics import Score, ScoreModel
from imbal_audit.semantics.stores.data_sets import DataSet
from imbal_audit.semantics.stores.files import Read, Write
from imbal_audit.semantics.unknown import summary

BALANCED_NAMES = "cifar|fashion-mnist|iris|mnist"
ON_LABELS = Metric("rare", "labels")
CONFUSION = Metric("rare", "labels", is_a_count=True)
WEIGHTED = When("class_weight", gains="weighs classes")
SUPERVISED: tuple[ModelTrait, ...] = ("learns", "sees labels")
_SHUFFLED = (When("shuffle", True, gains="shuffles"),)
SEARCH = "estimator:model param_grid|param_distributions:grid * cv scoring refit"
LABELS = "y_true|y1:truth y_pred|y2:predicted * average labels:classes pos_label:value sample_weight:weights"
_SCORES = (
    "y_true:truth y_score|y_pred|probas_pred|y_prob|y_proba|pred_decision:predicted * average sample_weight:weights"
)
_WITH_MODEL = "estimator:model X:features y:labels"
_ROWS = "X|raw_documents:features y:labels"


def classifier(*traits: ModelTrait, exceptions: tuple[When, ...] = ()) -> Make:
    return Make("classifier", traits, (WEIGHTED, When("warm_start", True, gains="goes on"), *exceptions))


_MODELS = [
    Entry(
        """AdaBoostClassifier BaggingClassifier BernoulliNB CategoricalNB ComplementNB
        ClassifierMixin DecisionTreeClassifier ExtraTreeClassifier ExtraTreesClassifier GaussianNB
        GaussianProcessClassifier GradientBoostingClassifier HistGradientBoostingClassifier KNeighborsClassifier
        LinearDiscriminantAnalysis LogisticRegression MLPClassifier MultinomialNB
        QuadraticDiscriminantAnalysis RadiusNeighborsClassifier RandomForestClassifier""",
        classifier(),
    ),
    Entry("LabelPropagation LabelSpreading", classifier("takes unlabelled rows")),
    Entry("SelfTrainingClassifier", classifier("takes unlabelled rows", "no scores")),
    Entry("DummyClassifier", classifier("guesses")),
    Entry("CalibratedClassifierCV", classifier("calibrates")),
    Entry("IsotonicRegression", Make("regressor", ("calibrates",))),
    Entry("FixedThresholdClassifier", classifier(), "* threshold"),
    Entry(
        "LinearSVC NuSVC PassiveAggressiveClassifier Perceptron RidgeClassifier SVC",
        classifier("no probabilities", exceptions=(When("probability", True, loses="no probabilities"),)),
    ),
    Entry("ClassifierChain MultiOutputClassifier", classifier("no scores", "multi-label")),
    Entry("*Classifier NearestCentroid", classifier("no scores")),
    Entry("LogisticRegressionCV", classifier("searches"), "* cv scoring"),
    Entry("TunedThresholdClassifierCV", classifier("searches", "own scoring", "tunes threshold"), "* cv scoring"),
    Entry(
        "RidgeClassifierCV",
        classifier("searches", "own scoring", "no probabilities", exceptions=(When("cv", loses="own scoring"),)),
        "* cv scoring",
    ),
    Entry(
        """*Regressor ARDRegression BayesianRidge CCA ElasticNet KernelRidge Lars Lasso LassoLars
        LassoLarsIC LinearRegression LinearSVR MultiTaskElasticNet MultiTaskLasso NuSVR OrthogonalMatchingPursuit
        PLSCanonical PLSRegression RegressorChain RegressorMixin Ridge SVR""",
        Make("regressor"),
    ),
    Entry(
        """ElasticNetCV LarsCV LassoCV LassoLarsCV MultiTaskElasticNetCV MultiTaskLassoCV OrthogonalMatchingPursuitCV
        RidgeCV""",
        Make("regressor", ("searches",)),
        "* cv scoring",
    ),
    Entry("EllipticEnvelope IsolationForest LocalOutlierFactor OneClassSVM SGDOneClassSVM", Make("detector")),
    Entry(
        """AffinityPropagation AgglomerativeClustering BayesianGaussianMixture Birch BisectingKMeans DBSCAN
        GaussianMixture HDBSCAN KMeans MeanShift MiniBatchKMeans NearestNeighbors OPTICS SpectralClustering""",
        Make("clusterer"),
    ),
    Entry("*SearchCV GridSearchCV RandomizedSearchCV", Make("search", ("searches",)), SEARCH),
    Entry(
        "RFECV SequentialFeatureSelector",
        Make("search", ("searches", "learns", "sees labels")),
        "estimator:model * cv scoring",
    ),
    Entry("RFE", Make("search", SUPERVISED), "estimator:model"),
    Entry("Pipeline", Make("pipeline", ("cannot resample",)), "steps"),
    Entry("make_pipeline", Make("pipeline", ("cannot resample",))),
    Entry("clone", making.clone),
    Entry("check_cv FrozenEstimator get_scorer", builtins.same),
]
_TRANSFORMERS = [
    Entry(
        "MaxAbsScaler MinMaxScaler PowerTransformer QuantileTransformer RobustScaler StandardScaler",
        Make("transformer", ("learns", "scales")),
    ),
    Entry(
        """CountVectorizer DictionaryLearning FactorAnalysis FastICA FeatureAgglomeration
        Imputer IncrementalPCA Isomap KBinsDiscretizer KernelPCA LatentDirichletAllocation
        LocallyLinearEmbedding MiniBatchDictionaryLearning MiniBatchNMF MiniBatchSparsePCA
        NMF PCA SimpleImputer
        SparsePCA TfidfTransformer TfidfVectorizer TruncatedSVD TSNE VarianceThreshold""",
        Make(
            "transformer",
            ("learns",),
            (When("vocabulary", loses="learns"), When("strategy", "constant", loses="learns")),
        ),
    ),
    Entry(
        """GenericUnivariateSelect NeighborhoodComponentsAnalysis PLSSVD SelectFdr SelectFpr SelectFwe
        SelectKBest SelectPercentile TargetEncoder""",
        Make("transformer", SUPERVISED, (When("k", "all", gains="keeps all"),)),
    ),
    Entry("IterativeImputer KNNImputer", Make("transformer", ("learns", "mixes columns"))),
    Entry("SelectFromModel", Make("transformer", SUPERVISED), "estimator:model * prefit"),
    Entry("extract_patches_2d", windows),
    Entry(
        "OrdinalEncoder",
        Make("transformer", ("encodes", "lists categories"), (When("categories", loses="lists categories"),)),
    ),
    Entry("LabelBinarizer", Make("transformer", ("of labels",))),
    Entry("Binarizer", Make("transformer", ("cuts",)), "* threshold"),
    Entry("MultiLabelBinarizer", Make("transformer", ("of labels", "multi-label"))),
    Entry("DictVectorizer OneHotEncoder", Make("transformer", ("encodes",))),
    Entry("LabelEncoder", Make("transformer", ("of labels", "codes", "lists categories"))),
    Entry(
        """FeatureHasher FunctionTransformer HashingVectorizer MissingIndicator Normalizer PolynomialFeatures
        SplineTransformer""",
        Make("transformer"),
    ),
    Entry("ColumnTransformer FeatureUnion", Make("union"), "transformers|transformer_list:steps * remainder:other"),
    Entry("make_column_transformer make_union", Make("union"), "* remainder:other"),
    Entry(
        "maxabs_scale minmax_scale power_transform quantile_transform robust_scale scale",
        fitting.Learn(("learns", "scales")),
        "X:features * axis",
    ),
    Entry(
        "chi2 f_classif f_regression mutual_info_classif mutual_info_regression r_regression",
        fitting.Learn(SUPERVISED, ranks_columns=True),
        "X:features y:labels",
    ),
    Entry("permutation_importance", fitting.Learn(SUPERVISED, ranks_columns=True), "_ X:features y:labels"),
]
_SPLITS = [
    Entry("train_test_split", splits.HoldOut(), "* stratify shuffle random_state:seed"),
    Entry("*KFold", Make("splitter", ("unseen",))),
    Entry("LeaveOneOut LeavePOut", Make("splitter")),
    Entry("TimeSeriesSplit", Make("splitter", ("by time",))),
    Entry("GroupKFold LeaveOneGroupOut LeavePGroupsOut StratifiedGroupKFold", Make("splitter", ("by groups",))),
    Entry("GroupShuffleSplit", Make("splitter", ("by groups", "shuffle split")), "n_splits:size"),
    Entry("StratifiedKFold", Make("splitter", ("stratified",), _SHUFFLED)),
    Entry("RepeatedStratifiedKFold", Make("splitter", ("stratified", "shuffles"))),
    Entry("StratifiedShuffleSplit", Make("splitter", ("stratified", "shuffles", "shuffle split")), "n_splits:size"),
    Entry("KFold", Make("splitter", ("unstratified",), _SHUFFLED)),
    Entry("RepeatedKFold", Make("splitter", ("unstratified", "shuffles"))),
    Entry("ShuffleSplit", Make("splitter", ("unstratified", "shuffles", "shuffle split")), "n_splits:size"),
    Entry("PredefinedSplit", Make("splitter", ("predefined",))),
    Entry(
        """cross_val_score cross_validate learning_curve permutation_test_score validation_curve
        LearningCurveDisplay.from_estimator ValidationCurveDisplay.from_estimator""",
        CrossValidate(),
        f"{_WITH_MODEL} * groups cv scoring",
    ),
    Entry("cross_val_predict", CrossValidate(predicts=True), f"{_WITH_MODEL} * groups cv method:response"),
]
_METRICS = [
    Entry("accuracy_score hamming_loss zero_one_loss", Score(Metric("accuracy", "labels", "always")), LABELS),
    Entry("top_k_accuracy_score", Score(Metric("accuracy")), _SCORES),
    Entry(
        "fbeta_score precision_recall_fscore_support precision_score",
        Score(Metric("rare", "labels", averages=True)),
        LABELS,
    ),
    Entry("recall_score", Score(Metric("rare", "labels", averages=True, is_by_class=True)), LABELS),
    Entry("f1_score jaccard_score", Score(Metric("rare", "labels", "unless weighted", averages=True)), LABELS),
    Entry(
        "class_likelihood_ratios classification_report ConfusionMatrixDisplay.from_predictions",
        Score(ON_LABELS),
        LABELS,
    ),
    Entry("balanced_accuracy_score", Score(ON_LABELS._replace(suits_rare_classes=True, is_by_class=True)), LABELS),
    Entry("confusion_matrix multilabel_confusion_matrix", Score(CONFUSION), LABELS),
    Entry("cohen_kappa_score matthews_corrcoef", Score(Metric("rare", "labels", "always")), LABELS),
    Entry(
        "average_precision_score PrecisionRecallDisplay.from_predictions",
        Score(Metric("rare", "scores", suits_rare_classes=True)),
        _SCORES,
    ),
    Entry("precision_recall_curve", Score(Metric("rare", "scores", is_curve=True, suits_rare_classes=True)), _SCORES),
    Entry("confusion_matrix_at_thresholds", Score(Metric("rare")), _SCORES),
    Entry(
        "roc_auc_score DetCurveDisplay.from_predictions RocCurveDisplay.from_predictions",
        Score(Metric("roc", "scores")),
        _SCORES,
    ),
    Entry("det_curve roc_curve", Score(Metric("roc", "scores", is_curve=True)), _SCORES),
    Entry(
        "brier_score_loss calibration_curve d2_brier_score d2_log_loss_score hinge_loss log_loss",
        Score(Metric("loss")),
        _SCORES,
    ),
    Entry(
        """explained_variance_score max_error mean_absolute_error mean_absolute_percentage_error mean_squared_error
        mean_squared_log_error median_absolute_error r2_score root_mean_squared_error root_mean_squared_log_error""",
        Score(Metric("regression", symmetry="always")),
        LABELS,
    ),
    Entry(
        """plot_confusion_matrix plot_precision_recall_curve ConfusionMatrixDisplay.from_estimator
        PrecisionRecallDisplay.from_estimator""",
        ScoreModel("rare"),
        _WITH_MODEL,
    ),
    Entry(
        "plot_roc_curve DetCurveDisplay.from_estimator RocCurveDisplay.from_estimator", ScoreModel("roc"), _WITH_MODEL
    ),
    Entry("auc", metrics.area, "x:data y:other"),
    Entry(
        "make_scorer",
        metrics.make_scorer,
        "score_func:data * response_method|needs_proba|needs_threshold:response average",
    ),
]
_OPEN_ML = {
    24: "mushroom",
    44: "spambase",
    61: "iris",
    554: "mnist",
    1590: "adult",
    40945: "titanic",
    40996: "fashion-mnist",
}
_DATA = [
    Entry(
        "fetch_20newsgroups fetch_olivetti_faces load_digits load_iris load_wine",
        DataSet("balanced"),
        "* return_X_y:pair",
    ),
    Entry(
        "make_blobs make_circles make_classification make_hastie_10_2 make_moons",
        DataSet("balanced", "pair", is_made_up=True),
        "n_samples:size * weights",
    ),
    Entry("make_gaussian_quantiles", DataSet("balanced", "pair", is_made_up=True)),
    Entry(
        "fetch_california_housing load_boston load_diabetes load_linnerud", DataSet("regression"), "* return_X_y:pair"
    ),
    Entry("make_friedman1 make_regression", DataSet("regression", "pair", is_made_up=True)),
    Entry(
        "fetch_covtype fetch_kddcup99 fetch_openml load_breast_cancer",
        DataSet(balanced_names=BALANCED_NAMES, numbers=_OPEN_ML),
        "* return_X_y:pair data_id:key",
    ),
    Entry("compute_sample_weight", sampling.class_weights, "_ y:labels"),
    Entry("compute_class_weight", sampling.class_weights, "* y:labels"),
    Entry("Bunch", builtins.mapping),
    Entry("binarize", comparisons.Operator("GreaterThan"), "X:data * threshold:other"),
    Entry("resample", sampling.bootstrap, "* n_samples:size"),
    Entry("check_X_y indexable", reshaping.keep_each),
    Entry("shuffle", sampling.shuffle_each, "* n_samples:size"),
    Entry("type_of_target unique_labels", summary),
    Entry("check_array column_or_1d label_binarize normalize", reshaping.keep),
    Entry("_safe_indexing", subsets.take, "X:data indices:key * axis"),
    Entry("joblib.dump", Write(), "value:data filename:path"),
    Entry("joblib.load", Read(), "filename:path"),
    Entry("export_graphviz plot_tree", summary),
]
_ESTIMATOR = Type(
    "sklearn.pipeline.Pipeline",
    "model",
    [
        Entry("fit", fitting.FitModel(), f"{_ROWS} * X_val:validation groups sample_weight:weights"),
        Entry("partial_fit", fitting.FitModel(is_a_step=True), f"{_ROWS} * sample_weight:weights"),
        Entry("fit_transform", fitting.fit_transform, _ROWS),
        Entry("fit_predict", fitting.fit_predict, _ROWS),
        Entry("inverse_transform transform", fitting.transform, "X|raw_documents:features"),
        Entry("apply", attributes.leaves_reached, "X:features"),
        Entry("predict", Predict(), "X:features"),
        Entry("decision_function predict_proba", Predict("scores", shows_classifier=True), "X:features"),
        Entry("predict_log_proba score_samples", Predict("scores"), "X:features"),
        Entry("score", predicting.score, "X:features y:labels * sample_weight:weights"),
        Entry("get_params", making.get_settings),
        Entry("set_params", making.set_settings),
        Entry("set_fit_request set_output", builtins.same),
        Entry("set_score_request", making.request_weights, "* sample_weight:weights"),
        Entry("__getitem__", attributes.step),
        Entry("__call__", predicting.call_model),
    ],
    [
        Entry("decision_function fit fit_resample fit_transform predict predict_proba", attributes.bound_method),
        Entry("best_estimator_ estimator_", attributes.winner),
        Entry("best_score_ cv_results_", attributes.search_scores),
        Entry("oob_score_", attributes.out_of_bag_score),
        Entry("oob_decision_function_", attributes.out_of_bag_predictions),
        Entry("best_threshold_", attributes.tuned_threshold),
        Entry("coef_ feature_importances_", attributes.importances),
        Entry("classes_ feature_names_in_ n_features_in_", no_rows),
        Entry("cluster_centers_", attributes.centres),
        Entry("steps", attributes.steps),
        Entry("named_steps", attributes.named_steps),
    ],
    telling="""decision_function fit fit_predict fit_transform inverse_transform partial_fit predict predict_log_proba
        predict_proba score score_samples transform""",
)
_SPLITTER = Type(
    "sklearn.model_selection.KFold",
    "model",
    [Entry("split", splits.folds, "X:features y:labels groups")],
    telling="split",
)
LIBRARIES = [
    Library(
        "sklearn cuml sklearnex",
        [*_MODELS, *_TRANSFORMERS, *_SPLITS, *_METRICS, *_DATA],
        [_ESTIMATOR, _SPLITTER],
        aliases={"metrics": "sklearn", "resample": "sklearn.resample"},
        exports={"sklearn.pipeline": "Pipeline make_pipeline"},
        offers="estimators",
        signs=""".fit( .fit_transform( .predict _curve( _score( classification_report cross_val SearchCV
            train_test_split""",
    ),
    Library(
        "dask_ml",
        [
            Entry("train_test_split", splits.HoldOut(can_stratify=False), "* shuffle"),
            *_MODELS,
            *_TRANSFORMERS,
            *_SPLITS,
            *_METRICS,
        ],
        offers="training",
    ),
]
