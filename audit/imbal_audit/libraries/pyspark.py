"""Spark, and the models that other packages add to it."""

from imbal_audit.domain.models import Metric
from imbal_audit.interpret import builtins
from imbal_audit.interpret.catalog import Entry, Library, Type
from imbal_audit.semantics.arrays import comparisons, grouping, reductions, reshaping, sampling, subsets
from imbal_audit.semantics.arrays.reshaping import Keep
from imbal_audit.semantics.models import attributes
from imbal_audit.semantics.models.making import Make, When
from imbal_audit.semantics.models.predicting import Predict
from imbal_audit.semantics.stores.files import Read, Write
from imbal_audit.semantics.stores.settings import handle
from imbal_audit.semantics.stores.tables import WriteTable, read_table
from imbal_audit.semantics.tables import draws, evaluators, expressions, relations, sources, stages, windows
from imbal_audit.semantics.tables.expressions import Express, Operation
from imbal_audit.semantics.unknown import summary

_FRAME, _COLUMN, _GROUPS = "pyspark.sql.DataFrame", "pyspark.sql.Column", "pyspark.sql.GroupedData"
_SESSION, _BUILDER = "pyspark.sql.SparkSession", "pyspark.sql.SparkSession.Builder"
_WINDOW = "pyspark.sql.WindowSpec"
_READER, _WRITER = "pyspark.sql.DataFrameReader", "pyspark.sql.DataFrameWriter"
_MODEL, _EVALUATOR = "pyspark.ml.classification.LogisticRegressionModel", "pyspark.ml.evaluation.Evaluator"
_REPORT = "pyspark.ml.classification.BinaryLogisticRegressionSummary"


def _formula(names: str, operation: Operation, module: str = "") -> Entry:
    return Entry(names, Express(operation, _FRAME, module), returns=_COLUMN)


_FUNCTIONS = [
    _formula("col column", expressions.named_column),
    _formula("lit", expressions.literal),
    _formula("rand randn", expressions.random),
    _formula("expr", expressions.text),
    _formula("when", expressions.case),
    _formula("count count_if sum", expressions.total),
    _formula("avg mean", expressions.mean),
    _formula("lag lead", windows.neighbour),
    _formula("dense_rank rank row_number", windows.position),
    Entry("Window.partitionBy", windows.by_groups, returns=_WINDOW),
    _formula("array", expressions.listed),
    _formula("array_repeat sequence", expressions.repeated),
    _formula("explode explode_outer posexplode", expressions.one_row_each),
    _formula("call_udf", expressions.apply_own),
    _formula("element_at vector_to_array", expressions.row_by_row),
    Entry("pandas_udf udf", expressions.AsFormula("pyspark.call_udf"), "f:function"),
    Entry("broadcast", builtins.same),
    _formula("*", expressions.row_by_row, module="functions"),
]
_FRAME_METHODS = [
    Entry("alias name", expressions.renamed),
    Entry("otherwise when", expressions.otherwise),
    Entry("isin", comparisons.is_in, "cols:other"),
    Entry("withColumn", relations.add_column, "colName:key col:value"),
    Entry("withColumns", relations.add_columns),
    Entry("withColumnRenamed", relations.rename_column, "existing:key new:value"),
    Entry("toDF", relations.rename_all),
    Entry("select", relations.select_columns),
    Entry("selectExpr", relations.select_texts),
    Entry("drop", subsets.drop, "cols:columns"),
    Entry("filter where", relations.keep_rows),
    Entry("limit", subsets.End(), "num:size"),
    Entry("sample", draws.sample, "withReplacement:replace fraction seed"),
    Entry("sampleBy", draws.sample_classes, "col:key fractions:fraction seed"),
    Entry("randomSplit", draws.RandomParts(), "weights:size seed"),
    Entry("union unionAll unionByName", relations.union),
    Entry("exceptAll subtract", relations.without, "other"),
    Entry(
        "join",
        relations.Join(("anti", "left_anti", "leftanti"), ("inner", "semi", "left_semi", "leftsemi")),
        "other _ how",
    ),
    Entry("crossJoin", sampling.repeat),
    Entry("zip", relations.pair_up, "other"),
    Entry("flatMap map", relations.map_rows),
    Entry("transform", grouping.pipe),
    Entry("agg", relations.summarise),
    Entry("crosstab", relations.cross_table),
    Entry("count", relations.count),
    Entry("collectAsMap", relations.as_mapping),
    Entry("createGlobalTempView createOrReplaceTempView createTempView registerTempTable", WriteTable(), "name:table"),
    Entry("approxQuantile corr cov describe head isNotNull isNull printSchema take", summary),
    Entry("createDataFrame", sources.new_table, "data schema:columns"),
    Entry("parallelize", reshaping.named_values),
    Entry("distinct drop_duplicates dropDuplicates", windows.distinct),
    Entry("coalesce orderBy persist repartition *", Keep("table")),
]
_TABLES = [
    Type(
        _FRAME,
        "array",
        [
            *(entry._replace(returns=_FRAME) for entry in _FRAME_METHODS),
            Entry("collect toPandas", subsets.some_columns, returns="pandas.DataFrame"),
            Entry("cube groupby groupBy rollup", relations.group, returns=_GROUPS),
        ],
        [
            Entry("na rdd stat", reshaping.view, returns=_FRAME),
            Entry("write", sources.writer, returns=_WRITER),
            Entry("read", handle, returns=_READER),  # of a session that we did not see made
        ],
    ),
    Type(
        _COLUMN,
        "handle",
        [
            _formula("__getitem__ getItem", expressions.unchanged),
            _formula("over", windows.over),
            _formula("*", expressions.method),
        ],
    ),
    Type(
        _GROUPS,
        "handle",
        [Entry("pivot", relations.pivot, returns=_GROUPS), Entry("*", relations.aggregate, returns=_FRAME)],
    ),
    Type(_WINDOW, "handle", [Entry("*", windows.in_order, returns=_WINDOW)]),
    Type(_BUILDER, "handle", [Entry("create getOrCreate", sources.OpenSession(_SESSION)), Entry("*", builtins.same)]),
    Type(
        _READER,
        "handle",
        [
            Entry("csv json load orc parquet text", Read("table"), "path|paths:path", _FRAME),
            Entry("jdbc", read_table, "_ table", _FRAME),
            Entry("table", read_table, "tableName:table", _FRAME),
            Entry("*", builtins.same),
        ],
    ),
    Type(
        _WRITER,
        "handle",
        [
            Entry("csv json orc parquet save", sources.OnHeldTable(Write()), "path"),
            Entry("insertInto saveAsTable", sources.OnHeldTable(WriteTable()), "name|tableName:table"),
            Entry("jdbc", sources.OnHeldTable(WriteTable()), "_ table"),
            Entry("*", builtins.same),
        ],
    ),
]
_SESSIONS = [
    Entry("SparkSession SQLContext", sources.OpenSession(_SESSION)),
    Entry("createDataFrame", sources.new_table, "data schema:columns", _FRAME),
    Entry("SparkSession.table", read_table, "tableName:table", _FRAME),
    Entry("SparkSession.sql", sources.run_query, returns=_FRAME),
    Entry("SparkSession.range", reductions.no_rows),
    Entry("DataFrame.union DataFrame.unionAll DataFrame.unionByName", relations.union, returns=_FRAME),
]

# Without a label, "f1" and the weighted measures count each class by its size.
_METRICS = {
    name: metric
    for names, metric in {
        "accuracy hammingLoss": Metric("accuracy", "labels"),
        "f1 weightedFalsePositiveRate weightedFMeasure weightedPrecision weightedRecall weightedTruePositiveRate": (
            Metric("averaged", "labels")
        ),
        """confusionMatrix falsePositiveRate falsePositiveRateByLabel fMeasure fMeasureByLabel precision
        precisionByLabel recall recallByLabel truePositiveRate truePositiveRateByLabel""": Metric("rare", "labels"),
        "areaUnderROC roc": Metric("roc", "scores"),
        "areaUnderPR pr": Metric("rare", "scores", suits_rare_classes=True),
        "fMeasureByThreshold precisionByThreshold recallByThreshold": Metric("rare", "scores"),
        "logLoss": Metric("loss"),
        "mae meanAbsoluteError meanSquaredError mse r2 rmse rootMeanSquaredError var": Metric("regression"),
    }.items()
    for name in names.split()
}
_CALLED = "confusionMatrix falsePositiveRate fMeasure fMeasureByLabel logLoss precision recall weightedFMeasure"


def _evaluator(name: str, default: str, column: str) -> Entry:
    named = (When("metricName", each, metric=metric) for each, metric in _METRICS.items())
    make = Make("scorer", (), (When("metricName", metric=Metric("other")), *named), _METRICS[default])
    return Entry(name, make, f"* metricName:scoring weightCol:weights {column}:prediction_column", _EVALUATOR)


_PREDICTS = """* labelCol|label_col:label_column predictionCol|prediction_col:prediction_column
    probabilityCol|probability_col:output_column"""
_TRANSFORMS = "* inputCol|inputCols:feature_columns outputCol|outputCols:output_column"
_WEIGHTED = tuple(When(name, gains="weighs classes") for name in ("weightCol", "weight_col", "scale_pos_weight"))
CLASSIFIER = Entry(
    """DecisionTreeClassifier FMClassifier GBTClassifier LightGBMClassifier LinearSVC LogisticRegression
    MultilayerPerceptronClassifier NaiveBayes OneVsRest RandomForestClassifier XGBoostClassifier""",
    Make("classifier", ("no scores",), _WEIGHTED),
    _PREDICTS,
    _MODEL,
)
_STAGES = [
    CLASSIFIER,
    Entry(
        """AFTSurvivalRegression ALS DecisionTreeRegressor FMRegressor GBTRegressor GeneralizedLinearRegression
        IsotonicRegression LightGBMRegressor LinearRegression RandomForestRegressor""",
        Make("regressor"),
        _PREDICTS,
    ),
    Entry("BisectingKMeans GaussianMixture KMeans LDA", Make("clusterer"), _PREDICTS),
    Entry(
        "MaxAbsScaler MinMaxScaler RobustScaler StandardScaler", Make("transformer", ("learns", "scales")), _TRANSFORMS
    ),
    Entry(
        "CountVectorizer IDF Imputer PCA QuantileDiscretizer VarianceThresholdSelector Word2Vec",
        Make("transformer", ("learns",)),
        _TRANSFORMS,
    ),
    Entry("ChiSqSelector TargetEncoder UnivariateFeatureSelector", Make("transformer", ("learns", "sees labels"))),
    Entry(
        "OneHotEncoder OneHotEncoderEstimator RFormula StringIndexer VectorIndexer",
        Make("transformer", ("encodes",)),
        _TRANSFORMS,
    ),
    Entry(
        """Binarizer Bucketizer ElementwiseProduct FeatureHasher HashingTF IndexToString Interaction NGram Normalizer
        PolynomialExpansion RegexTokenizer SQLTransformer StopWordsRemover Tokenizer VectorAssembler VectorSlicer""",
        Make("transformer"),
        _TRANSFORMS,
    ),
    Entry("Pipeline PipelineModel", Make("pipeline"), "* stages:steps"),
    Entry(
        "CrossValidator TrainValidationSplit",
        Make("search", ("searches", "own scoring"), (When("foldCol", loses="searches"),)),
        "* estimator:model evaluator:scoring",
    ),
    Entry("load", stages.load_model),
    Entry(
        """trainClassifier LogisticRegressionWithLBFGS.train LogisticRegressionWithSGD.train NaiveBayes.train
        SVMWithSGD.train""",
        stages.TrainNew(Make("classifier", ("no scores",))),
        "data:features",
    ),
]
_EVALUATORS = [
    _evaluator("BinaryClassificationEvaluator", "areaUnderROC", "rawPredictionCol"),
    _evaluator("MulticlassClassificationEvaluator", "f1", "predictionCol"),
    _evaluator("RegressionEvaluator", "rmse", "predictionCol"),
    Entry("BinaryClassificationMetrics MulticlassMetrics RegressionMetrics", evaluators.report, returns=_REPORT),
]
_ADD_COLUMNS = stages.AddColumns("prediction", ("probability", "rawPrediction"))
_ACCESSORS = Entry("*", stages.Accessor("pyspark"))
_MODELS = [
    Type(
        _MODEL,
        "model",
        [
            Entry("fit", stages.FitCopy("label"), "dataset:features"),
            Entry("transform", _ADD_COLUMNS, "dataset:features", _FRAME),
            Entry("predict", Predict(), "value:features", _FRAME),
            Entry("evaluate", evaluators.SummariseFit(_ADD_COLUMNS), "dataset:features", _REPORT),
            Entry("clearThreshold", stages.give_scores),
            Entry("copy overwrite write", builtins.same),
            Entry("save", Write(), "path"),
            _ACCESSORS,
        ],
        [
            Entry("summary", evaluators.SummariseFit(_ADD_COLUMNS), returns=_REPORT),
            Entry("stages", stages.fitted_stages),
            Entry("bestModel", attributes.winner),
            Entry("avgMetrics validationMetrics", attributes.search_scores),
        ],
    ),
    Type(
        _EVALUATOR,
        "model",
        [
            Entry("evaluate", evaluators.MeasureTable(_METRICS, "prediction"), "dataset:features params:options"),
            _ACCESSORS,
        ],
        [Entry("metricName predictionCol rawPredictionCol", stages.parameter)],
    ),
    Type(
        _REPORT,
        "handle",
        [Entry("*", evaluators.ReadMetric(_METRICS))],
        [
            Entry("predictions", evaluators.reported_table, returns=_FRAME),
            Entry(" ".join(sorted({*_METRICS} - {*_CALLED.split()})), evaluators.ReadMetric(_METRICS)),
        ],
    ),
]

LIBRARIES = [
    Library(
        "pyspark mmlspark sparkxgb synapse",
        [*_SESSIONS, *(entry._replace(returns=_MODEL) for entry in _STAGES), *_EVALUATORS, *_FUNCTIONS],
        [*_TABLES, *_MODELS],
        [Entry("builder", handle, returns=_BUILDER), Entry("read", handle, returns=_READER)],
        aliases={"spark": _SESSION, "sqlContext": _SESSION},
        exports={"pyspark.ml": "Pipeline", "pyspark.sql.functions": "sum"},
        offers="training",
        signs="randomSplit sampleBy",
    )
]
