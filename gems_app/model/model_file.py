"""The .gemsmodel format. docs/model-file.md describes it."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from gems_app.arrays import NamedArrays
from gems_app.methods.candidate import Candidate, TopGenes
from gems_app.methods.classifier import ArrayLayout, Layout
from gems_app.methods.combination import LAYOUTS, Combination, Rule
from gems_app.methods.preprocessing.preparation import Preparation
from gems_app.methods.preprocessing.scaler import Scaler
from gems_app.methods.preprocessing.steps import Preprocessing
from gems_app.methods.registry import CLASSIFIERS, LEARNERS
from gems_app.model.archive import Archive, open_archive, write_archive
from gems_app.model.predictor import Predictor
from gems_app.model.recipe import Recipe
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


class MemberEntry(Value):
    classifier: str
    setting: dict[str, Any]
    preprocessing: Preprocessing
    subset: TopGenes | None
    temperature: PositiveFloat
    sizes: dict[str, NonNegativeInt]  # of its arrays' axes


class CombinationEntry(Value):
    rule: Rule
    temperature: PositiveFloat
    sizes: dict[str, NonNegativeInt]


class Manifest(Value):
    gems_version: str
    classes: tuple[str, ...] = Field(min_length=2)
    estimate: Estimate
    classifier: str
    members: tuple[MemberEntry, ...] = Field(min_length=1, max_length=1000)
    combination: CombinationEntry | None
    genes: tuple[str, ...] = Field(min_length=1)


def _member_layout(candidate: Candidate) -> Layout:
    steps = candidate.preprocessing
    return {
        "inputs": ArrayLayout(("inputs",), indexes="names"),
        **({"reference": ArrayLayout(("inputs",))} if steps.normalisation == "quantile" else {}),
        **({"donors": ArrayLayout(("donors", "inputs"))} if steps.imputation == "correlated" else {}),
        "genes": ArrayLayout(("genes",), indexes="inputs"),
        **dict.fromkeys(("fill", "origin", "factor"), ArrayLayout(("genes",))),
        "vectors": ArrayLayout(("samples", "genes")),
        **{f"fitted/{name}": layout for name, layout in LEARNERS[candidate.classifier].layout.items()},
    }


def write_model(
    path: Path, classes: tuple[str, ...], recipe: Recipe, members: Sequence[Predictor], estimate: Estimate
) -> None:
    names = list(dict.fromkeys(gene for member in members for gene in member.inputs))
    numbers = {name: number for number, name in enumerate(names)}
    arrays: NamedArrays = {}

    def store(folder: str, layout: Layout, found: dict[str, Any]) -> dict[str, int]:
        arrays.update({f"{folder}/{name}": found[name] for name in layout})
        return {axis: size for name in layout for axis, size in zip(layout[name].shape, found[name].shape, strict=True)}

    entries = []
    for place, (member, temperature) in enumerate(zip(members, recipe.temperatures, strict=True)):
        candidate = member.candidate
        found = {
            "inputs": np.array([numbers[gene] for gene in member.inputs]),
            "vectors": member.vectors,
            **vars(member.preparation),
            **vars(member.preparation.scaler),
            **{f"fitted/{name}": array for name, array in member.fitted.items()},
        }
        entries.append(
            MemberEntry(
                classifier=candidate.classifier,
                setting=candidate.setting.model_dump(exclude_none=True),
                preprocessing=candidate.preprocessing,
                subset=candidate.subset,
                temperature=temperature,
                sizes=store(f"members/{place}", _member_layout(candidate), found),
            )
        )
    combination = None
    if recipe.combination:
        rule = recipe.combination.rule
        sizes = store("combination", LAYOUTS[rule], recipe.combination.arrays)
        combination = CombinationEntry(rule=rule, temperature=recipe.temperature, sizes=sizes)
    manifest = Manifest(
        gems_version=version("gems-app"),
        classes=classes,
        estimate=estimate,
        classifier=recipe.classifier,
        members=tuple(entries),
        combination=combination,
        genes=tuple(names),
    )
    write_archive(path, KIND, FORMAT, manifest.model_dump(mode="json"), arrays)


def read_model(path: Path) -> tuple[tuple[str, ...], Recipe, tuple[Predictor, ...], Estimate]:
    with open_archive(path, KIND, FORMAT) as archive:
        manifest = Manifest.model_validate(archive.manifest)
        if any(len(set(names)) < len(names) for names in (manifest.classes, manifest.genes)):
            raise ValueError("repeated names")
        for name in {manifest.classifier, *(entry.classifier for entry in manifest.members)} - set(CLASSIFIERS):
            message = f'"{path.name}" uses classifier "{name}", which this version of GEMS lacks.'
            raise refusal("newer-format", message, "Update GEMS to open it.")
        members = tuple(_read_member(archive, manifest, place) for place in range(len(manifest.members)))
        recipe = Recipe(
            manifest.classifier,
            tuple(member.candidate for member in members),
            tuple(entry.temperature for entry in manifest.members),
            _read_combination(archive, manifest),
            manifest.combination.temperature if manifest.combination else 1.0,
        )
        _try_out(recipe, members, len(manifest.classes))
    return manifest.classes, recipe, members, manifest.estimate


def _read_arrays(archive: Archive, folder: str, layout: Layout, sizes: dict[str, int]) -> NamedArrays:
    return {
        name: archive.array(
            f"{folder}/{name}", tuple(sizes[axis] for axis in shape), sizes[indexes] if indexes else None
        )
        for name, (shape, indexes) in layout.items()
    }


def _read_member(archive: Archive, manifest: Manifest, place: int) -> Predictor:
    entry = manifest.members[place]
    setting = LEARNERS[entry.classifier].setting_type.model_validate(entry.setting)
    candidate = Candidate(entry.preprocessing, entry.subset, entry.classifier, setting)
    sizes = entry.sizes | {"settings": 1, "classes": len(manifest.classes), "names": len(manifest.genes)}
    arrays = _read_arrays(archive, f"members/{place}", _member_layout(candidate), sizes)
    scaler = Scaler(arrays["fill"], arrays["origin"], arrays["factor"])
    return Predictor(
        candidate,
        tuple(manifest.genes[number] for number in arrays["inputs"]),
        Preparation(arrays.get("reference"), arrays.get("donors"), arrays["genes"], scaler),
        arrays["vectors"],
        {name.removeprefix("fitted/"): array for name, array in arrays.items() if name.startswith("fitted/")},
    )


def _read_combination(archive: Archive, manifest: Manifest) -> Combination | None:
    entry, n_members, n_classes = manifest.combination, len(manifest.members), len(manifest.classes)
    if entry is None:
        if n_members > 1:
            raise ValueError("no rule for the members")
        return None
    sizes = entry.sizes | {"members": n_members, "classes": n_classes, "genes": n_members * n_classes}
    return Combination(entry.rule, _read_arrays(archive, "combination", LAYOUTS[entry.rule], sizes))


def _try_out(recipe: Recipe, members: Sequence[Predictor], n_classes: int) -> None:
    """Arrays that are sound one by one may still not fit together."""
    with np.errstate(all="ignore"):
        scores = [member.scores(np.ones((1, len(member.inputs))), n_classes) for member in members]
        shares = recipe.probabilities(scores)
    if shares.shape != (1, n_classes) or not np.isfinite(shares).all():
        raise ValueError("the arrays don't fit together")
