"""Words by which a byte search tells the files that can matter. A file also counts as having those of its imports."""

# Without one of these, no rule has anything to look at.
TRIGGERS = (
    *(b"sklearn", b"imblearn", b"xgboost", b"lightgbm", b"catboost", b"keras", b"tensorflow", b"torch", b"cuml"),
    *(b"fit_resample", b"fit_sample", b"train_test_split", b"cross_val", b"SearchCV", b"_score(", b"_curve("),
    *(b".fit(", b".fit_transform(", b".predict", b"classification_report", b"SMOTE"),
)
# With one of each of these, a file may save rows for another.
SAVERS = (
    *(b".to_csv(", b".to_parquet(", b".to_pickle(", b".to_feather(", b".to_excel(", b".to_hdf(", b".to_json("),
    *(
        b".write_csv(",
        b".write_parquet(",
        b".write_ipc(",
        b".sink_",
        b"write_table",
        b"np.save",
        b"numpy.save",
        b"save_npz",
    ),
    *(b"pickle.dump", b"joblib.dump", b"dill.dump", b"import dump", b"session_state"),
)
ROW_WORDS = (b"pandas", b"numpy", b"polars", b"scipy", b"dask", b"cudf", b"modin", b"pd.", b"np.", b"%run")
