"""Packages whose `datasets` module brings public data. In any other, a module of that name may load the user's own."""

DATA_SET_PACKAGES = """aeon aif360 catboost chainer darts dask dask_glm dask_ml doubleml fairlearn flair imblearn keras
    lifelines matminer mne moabb nilearn onnxruntime openml paddle pycaret pycox pydataset pygam pyts river scipy shap
    sklearn sklego skrub sksurv sktime statsmodels tensorflow tf_keras tflearn torch_geometric torchaudio torchtext
    torchvision tslearn wilds yellowbrick"""
