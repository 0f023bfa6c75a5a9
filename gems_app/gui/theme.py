"""The wizard's look. A widget picks its style with the `role` property."""

from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from gems_app.report.colours import ACCENT, INK, LIGHT, LINE, MUTED, PALE_ACCENT, PAPER
from gems_app.resources import resource

DISABLED, PANEL = LIGHT.faint, LIGHT.panel

STYLE_SHEET = f"""
[role=title] {{ font-size: 17pt; font-weight: 600; }}
[role=heading] {{ font-weight: 600; }}
[role=figure] {{ font-size: 17pt; font-weight: 600; color: {ACCENT}; }}
[role=lead] {{ font-size: 11pt; }}
[role=hint] {{ color: {MUTED}; }}
[role=rail] {{ background: {PANEL}; border-right: 1px solid {LINE}; }}
[role=footer] {{ border-top: 1px solid {LINE}; }}
[role=card] {{ background: {PANEL}; border-radius: 6px; }}
[role=info] {{ background: {PANEL}; border-left: 4px solid {ACCENT}; }}
[role=warning] {{ background: #fdf4e1; border-left: 4px solid #c98500; }}
[role=error] {{ background: #fcebe6; border-left: 4px solid #b8410f; }}
QPushButton {{ padding: 6px 16px; background: {PAPER}; border: 1px solid {DISABLED}; border-radius: 4px; }}
QPushButton:hover {{ background: {PALE_ACCENT}; }}
QPushButton:focus {{ border-color: {INK}; }}
QPushButton[role=primary] {{ background: {ACCENT}; border-color: {ACCENT}; color: {PAPER}; font-weight: 600; }}
QPushButton[role=primary]:hover, QPushButton[role=primary]:focus {{ background: #084f7e; }}
QPushButton:disabled, QPushButton[role=primary]:disabled {{
    background: {PANEL}; border-color: {LINE}; color: {DISABLED};
}}
QPushButton[role=step] {{ text-align: left; padding: 9px 12px; background: none; border: 1px solid transparent; }}
QPushButton[role=step]:hover, QPushButton[role=step]:checked {{ background: {PALE_ACCENT}; }}
QPushButton[role=step]:checked {{ color: {ACCENT}; font-weight: 600; }}
QPushButton[role=step]:focus {{ border-color: {ACCENT}; }}
QToolButton {{ border: 1px solid transparent; color: {ACCENT}; background: none; }}
QToolButton:focus {{ border-color: {ACCENT}; }}
"""


def apply_theme(application: QApplication) -> None:
    # An explicit palette, because Qt's colour scheme does nothing on some platforms.
    palette = QPalette(QColor(PANEL), QColor(PAPER))
    roles = QPalette.ColorRole
    for role in (roles.WindowText, roles.Text, roles.ButtonText):
        palette.setColor(role, QColor(INK))
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(DISABLED))
    for role, colour in {
        roles.Base: PAPER,
        roles.AlternateBase: PANEL,
        roles.Highlight: ACCENT,
        roles.Accent: ACCENT,
        roles.HighlightedText: PAPER,
        roles.PlaceholderText: MUTED,
    }.items():
        palette.setColor(role, QColor(colour))
    font = application.font()
    font.setPointSize(max(font.pointSize(), 10))

    application.setApplicationName("GEMS")
    application.setWindowIcon(QIcon(str(resource("icon.svg"))))
    application.setStyle("Fusion")
    application.setPalette(palette)
    application.setFont(font)
    application.setStyleSheet(STYLE_SHEET)
