"""What a user can say about how their files are to be read."""

from pathlib import Path
from typing import Literal

from gems_app.data.names import heading
from gems_app.values import Value

Orientation = Literal["rows", "columns"]
DecimalMark = Literal["point", "comma"]
ClsOrder = Literal["number", "appearance"]


class ReadOptions(Value):
    """Whatever is left as None is worked out from the files."""

    labels: Path | None = None
    class_column: str | None = None
    group_column: str | None = None
    batch_column: str | None = None
    split_column: str | None = None
    label_id_column: str | None = None
    samples_in: Orientation | None = None
    decimal: DecimalMark | None = None
    cls_order: ClsOrder | None = None
    leave_out_classes: tuple[str, ...] = ()

    @property
    def named_headings(self) -> set[str]:
        """The columns that the user gave a role, in the form that `heading` gives."""
        names = (self.class_column, self.group_column, self.batch_column, self.split_column)
        return {heading(name) for name in names if name}
