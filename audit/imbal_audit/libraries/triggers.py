"""Words of which a group of files needs at least one to get a finding, or to save rows for another."""

TRIGGERS = (
    *(b"sklearn", b"imblearn", b"xgboost", b"lightgbm", b"catboost", b"keras", b"tensorflow", b"torch", b"cuml"),
    *(b"_resample", b"fit_sample", b"train_test_split", b"cross_val", b"SearchCV", b"_score(", b"_curve(", b"SMOTE"),
    *(b".fit(", b".fit_transform(", b".predict", b"classification_report", b"Sampler"),
    *(b".to_csv(", b".to_parquet(", b".to_pickle(", b".to_feather(", b".to_excel(", b".to_hdf(", b".to_json("),
    *(b".write_csv(", b".write_parquet(", b".write_ipc(", b".sink_", b"np.save", b"numpy.save", b"save_npz"),
    *(b"pickle.dump", b"joblib.dump", b"dill.dump", b"import dump"),
)
