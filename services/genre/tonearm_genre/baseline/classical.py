"""The five scikit-learn models of Carrino and Brunetta's comparison, with their settings."""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.models.graph import OPSET


def _estimator(method: str, seed: int) -> ClassifierMixin:
    return {
        "logistic": LogisticRegression(max_iter=400),
        "knn": KNeighborsClassifier(1),
        "svm": CalibratedClassifierCV(SVC(), cv=3, ensemble=False),  # an SVM alone gives no probabilities
        "forest": RandomForestClassifier(1000, max_depth=10, random_state=seed),
        "mlp": MLPClassifier((5000, 10), solver="lbfgs", alpha=1e-4, random_state=seed),
    }[method]


@dataclass(frozen=True)
class Classical:
    pipeline: Pipeline

    def predict_proba(self, rows: Floats) -> Floats:
        probabilities: Floats = self.pipeline.predict_proba(rows)
        return probabilities

    def export(self) -> bytes:
        from skl2onnx import convert_sklearn
        from skl2onnx.common.data_types import FloatTensorType

        model = convert_sklearn(
            self.pipeline,
            name="tonearm",
            initial_types=[("features", FloatTensorType([None, self.pipeline.n_features_in_]))],
            options={id(self.pipeline[-1]): {"zipmap": False}},
            target_opset=OPSET,
        )
        return bytes(model.SerializeToString())


def fit_classical(method: str, rows: Floats, labels: NDArray[np.intp], seed: int) -> Classical:
    # The published limits on iterations are part of the method, so reaching one is no news.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return Classical(make_pipeline(StandardScaler(), _estimator(method, seed)).fit(rows, labels))
