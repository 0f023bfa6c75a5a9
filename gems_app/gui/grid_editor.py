"""An editor for any classifier's grid, made from the grid's own fields."""

from typing import Literal, get_args, get_origin

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from gems_app.gui.widgets import STRETCH, column, form, label, row
from gems_app.values import Value, words


class GridEditor(QWidget):
    edited = Signal()

    def __init__(self, grid_type: type[Value]) -> None:
        super().__init__()
        self.boxes: dict[str, dict[str, QCheckBox]] = {}
        self.edits: dict[str, QLineEdit] = {}
        rows = {}
        for name, field in grid_type.model_fields.items():
            item_type = get_args(field.annotation)[0]
            if get_origin(item_type) is Literal:
                self.boxes[name] = {option: QCheckBox(option) for option in get_args(item_type)}
                for box in self.boxes[name].values():
                    box.clicked.connect(self.edited)
                editor = row(*self.boxes[name].values(), STRETCH)
            else:
                self.edits[name] = QLineEdit()
                self.edits[name].setAccessibleName(field.title or name)
                self.edits[name].textEdited.connect(self.edited)
                editor = row(self.edits[name])
            rows[field.title or name] = column(editor, label(field.description or "", "hint"), spacing=2)
        layout = form(rows)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)

    def show_grid(self, grid: Value) -> None:
        for name, boxes in self.boxes.items():
            for option, box in boxes.items():
                box.setChecked(option in getattr(grid, name))
        for name, edit in self.edits.items():
            edit.setText(", ".join(f"{number:.12g}" for number in getattr(grid, name)))

    def fields(self) -> dict[str, list[str]]:
        ticked = {
            name: [option for option, box in boxes.items() if box.isChecked()] for name, boxes in self.boxes.items()
        }
        return ticked | {name: words(edit.text()) for name, edit in self.edits.items()}
