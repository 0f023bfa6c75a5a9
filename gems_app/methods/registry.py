"""Every classifier and ranker. A line here puts one in the wizard, the command line and the contract tests."""

from typing import Any

from gems_app.methods.bw import BW
from gems_app.methods.classifier import Classifier
from gems_app.methods.knn import NearestNeighbours
from gems_app.methods.ranker import Ranker
from gems_app.methods.svm_ovr import SvmOneVersusRest

_classifiers: list[Classifier[Any, Any]] = [
    SvmOneVersusRest(),
    NearestNeighbours(),
]
_rankers: list[Ranker] = [
    BW,
]

CLASSIFIERS = {classifier.name: classifier for classifier in _classifiers}
RANKERS = {ranker.name: ranker for ranker in _rankers}
