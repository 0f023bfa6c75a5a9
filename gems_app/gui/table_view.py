"""A DataFrame on the screen."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QTableView

from gems_app.gui import dialogs
from gems_app.report.saving import write_csv

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
WIDEST_COLUMN = 640


class _Model(QAbstractTableModel):
    def __init__(self, parent: QObject, show_number: Callable[[float], str]) -> None:
        super().__init__(parent)
        self.table = pd.DataFrame()
        self._is_numeric: list[bool] = []
        self._show_number = show_number

    def replace(self, table: pd.DataFrame) -> None:
        self.beginResetModel()
        self.table = table
        self._is_numeric = [kind.kind in "if" for kind in table.dtypes]
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self.table.shape[0]

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self.table.shape[1]

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        if role == Qt.ItemDataRole.DisplayRole:
            cell = self.table.iat[index.row(), index.column()]
            return "" if pd.isna(cell) else self._show_number(cell) if isinstance(cell, float) else str(cell)
        if role == Qt.ItemDataRole.TextAlignmentRole and self._is_numeric[index.column()]:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        is_heading = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return str(self.table.columns[section]) if is_heading and section < self.table.shape[1] else None

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        if 0 <= column < self.table.shape[1]:
            keys = self.table.iloc[:, column].reset_index(drop=True)
            ordered = keys.sort_values(ascending=order == Qt.SortOrder.AscendingOrder, kind="stable")
            self.replace(self.table.take(list(ordered.index)))


class TableView(QTableView):
    def __init__(self, name: str, show_number: Callable[[float], str] = "{:.3f}".format) -> None:
        super().__init__()
        self._model = _Model(self, show_number)
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setAlternatingRowColors(True)
        self.setSortingEnabled(True)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.horizontalHeader().setResizeContentsPrecision(50)
        self.horizontalHeader().setMaximumSectionSize(WIDEST_COLUMN)

    @property
    def table(self) -> pd.DataFrame:
        return self._model.table

    def selected_rows(self) -> pd.DataFrame:
        spans = self.selectionModel().selection().toList()
        return self.table.take([row for span in spans for row in range(span.top(), span.bottom() + 1)])

    def show_table(self, table: pd.DataFrame, keep_view: bool = False) -> None:
        """`keep_view` keeps the order and the scrolling, if the table has the last one's headings and length."""
        header, scrolled = self.horizontalHeader(), self.verticalScrollBar().value()
        is_alike = keep_view and table.shape == self.table.shape and table.columns.equals(self.table.columns)
        if not is_alike:
            header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self._model.replace(table)
        self._model.sort(header.sortIndicatorSection(), header.sortIndicatorOrder())
        self.resizeColumnsToContents()
        if is_alike:
            self.verticalScrollBar().setValue(scrolled)

    def save_as(self, stem: str) -> Path | None:
        return dialogs.save_as(self, stem, {"csv": "CSV table"}, lambda path: write_csv(self.table, path))
