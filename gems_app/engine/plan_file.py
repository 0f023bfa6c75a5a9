"""Plans as TOML files. A preset is such a file in resources/presets."""

import tomllib
from pathlib import Path
from typing import Any

import tomli_w

from gems_app.engine.plan import Plan
from gems_app.files import decode, reading, replacing
from gems_app.problems import quoted, refusal
from gems_app.resources import resource

FORMAT = 1
DEFAULT_PRESET = "recommended"
PRESETS = {
    "recommended": "A sound choice for most data.",
    "quick": "A first look, in seconds: a linear SVM on a few numbers of genes.",
    "statnikov": "The seven classifiers and four gene rankings of Statnikov et al. 2004. Its networks take minutes.",
    "pochet": "The nine methods of Pochet et al. 2004: do curved boundaries or components help here, or overfit?",
}


def preset(name: str = DEFAULT_PRESET, **changes: Any) -> Plan:
    """The named plan, with any of its fields replaced: `preset("statnikov", genes=[25, "all"])`."""
    if name.lower() not in PRESETS:
        raise refusal("unknown-preset", f'There is no preset called "{name}".', f"Choose from {quoted(PRESETS)}.")
    return read_plan(resource(f"presets/{name.lower()}.toml")).changed(**changes)


def read_plan(path: Path) -> Plan:
    with reading(path):
        text, _ = decode(path.read_bytes(), path.name)
    try:
        fields = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise refusal("invalid-plan", f'"{path.name}" is not a valid plan file: {error}.') from None
    if (version := fields.pop("format", FORMAT)) != FORMAT:
        message = f'"{path.name}" is a plan in format {version!r}, and this version of GEMS reads format {FORMAT}.'
        raise refusal("newer-format", message, "Update GEMS.")
    return Plan.checked(fields)


def write_plan(plan: Plan, path: Path) -> None:
    fields = plan.model_dump(mode="json", exclude_none=True)
    used = {*plan.classifiers, *plan.learners, *plan.rankers}
    fields["grids"] = {name: grid for name, grid in fields["grids"].items() if grid and name in used}
    with replacing(path) as temporary:
        temporary.write_text(tomli_w.dumps({"format": FORMAT} | fields), encoding="utf-8")
