"""The .gemsmodel format. docs/model-file.md describes it."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic import Field, PositiveFloat, PositiveInt

from gems_app.arrays import NamedArrays
from gems_app.methods.candidate import Candidate, TopGenes
from gems_app.methods.preprocessing import Preprocessing, Scaler
from gems_app.methods.registry import CLASSIFIERS
from gems_app.model.archive import Archive, open_archive, write_archive
from gems_app.model.predictor import LinearRule, Predictor, ProfileRule
from gems_app.problems import refusal
from gems_app.stats.metrics import Metrics
from gems_app.values import Value

KIND = "GEMS model"
FORMAT = 1


class Estimate(Value):
    """What nested cross-validation found for the procedure that made the model."""

    samples: PositiveInt
    metrics: Metrics
    accuracy_interval: tuple[float, float]


class PredictorEntry(Value):
    classifier: str
    setting: dict[str, Any]
    preprocessing: Preprocessing
    subset: TopGenes | None
    temperature: PositiveFloat
    profiles: PositiveInt | None  # how many training samples it holds; None for a linear model
    genes: tuple[str, ...] = Field(min_length=1)


class Manifest(Value):
    gems_version: str
    classes: tuple[str, ...] = Field(min_length=2)
    estimate: Estimate
    predictor: PredictorEntry


def write_model(path: Path, classes: tuple[str, ...], predictor: Predictor, estimate: Estimate) -> None:
    candidate, rule = predictor.candidate, predictor.rule
    arrays: NamedArrays = dict(vars(predictor.scaler))
    if isinstance(rule, LinearRule):
        arrays |= vars(rule)
    else:
        arrays |= {"profiles": rule.profiles} | {f"fitted/{name}": array for name, array in rule.fitted.items()}
    entry = PredictorEntry(
        classifier=candidate.classifier,
        setting=candidate.setting.model_dump(exclude_none=True),
        preprocessing=candidate.preprocessing,
        subset=candidate.subset,
        temperature=predictor.temperature,
        profiles=len(rule.profiles) if isinstance(rule, ProfileRule) else None,
        genes=predictor.genes,
    )
    manifest = Manifest(gems_version=version("gems-app"), classes=classes, estimate=estimate, predictor=entry)
    write_archive(path, KIND, FORMAT, manifest.model_dump(mode="json"), arrays)


def read_model(path: Path) -> tuple[tuple[str, ...], Predictor, Estimate]:
    with open_archive(path, KIND, FORMAT) as archive:
        manifest = Manifest.model_validate(archive.manifest)
        entry = manifest.predictor
        if any(len(set(names)) < len(names) for names in (manifest.classes, entry.genes)):
            raise ValueError("repeated names")
        if entry.classifier not in CLASSIFIERS:
            message = f'"{path.name}" uses classifier "{entry.classifier}", which this version of GEMS lacks.'
            raise refusal("newer-format", message, "Update GEMS to open it.")
        setting = CLASSIFIERS[entry.classifier].setting_type.model_validate(entry.setting)
        predictor = Predictor(
            Candidate(entry.preprocessing, entry.subset, entry.classifier, setting),
            entry.genes,
            Scaler(*(archive.array(name, (len(entry.genes),)) for name in ("fill", "origin", "factor"))),
            _read_rule(archive, entry, len(manifest.classes)),
            entry.temperature,
        )
    return manifest.classes, predictor, manifest.estimate


def _read_rule(archive: Archive, entry: PredictorEntry, n_classes: int) -> LinearRule | ProfileRule:
    n_genes = len(entry.genes)
    if entry.profiles is None:
        return LinearRule(archive.array("weights", (n_genes, n_classes)), archive.array("offsets", (n_classes,)))
    sizes = {"settings": 1, "samples": entry.profiles, "classes": n_classes}
    fitted = {
        name: archive.array(f"fitted/{name}", tuple(sizes[axis] for axis in shape), indexes and sizes[indexes])
        for name, (shape, indexes) in CLASSIFIERS[entry.classifier].layout.items()
    }
    return ProfileRule(archive.array("profiles", (entry.profiles, n_genes)), fitted)
