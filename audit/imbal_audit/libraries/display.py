"""Libraries that only show or log what they are given."""

from imbal_audit.libraries.table import Library, table

_METHODS = {
    "plot": "bar barh boxplot contourf hist imshow pie plot scatter scatter3D",
    "show": "debug error info log_metric log_metrics set_title success text warning write writerow writerows",
}
LIBRARIES = [
    Library("dtreeviz mlxtend", table({"plot": "dtreeviz model plot_decision_regions"})),
    Library("scikitplot yellowbrick", table({"any-measure": "*"})),
    Library("matplotlib plotly pylab seaborn shap", table({"plot": "*", "data-set": "load_dataset"}), table(_METHODS)),
    Library(
        "IPython logging loguru mlflow pprint tabulate wandb warnings",
        table({"show": "*", "any-measure": "evaluate", "unknown": "load_model getLogger"}),
    ),
    Library(
        "streamlit",
        table({"show": "dataframe markdown metric success text write", "session-value": "session_state.get"}),
    ),
]
