"""What goes into the bundle, and what stays out."""

import re
import sys
from importlib.metadata import Distribution, distribution, packages_distributions
from pathlib import Path, PurePath

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from PyInstaller.depend.bindepend import get_imports

ROOT = Path(__file__).resolve().parent.parent
APPLICATION = "gems-app[h5ad]"  # a user of the bundle can't add an extra later

Entry = tuple[str, str, str]  # as PyInstaller lists a file: its place in the bundle, its source, its kind

UNUSED_MODULES = [
    *("curses", "readline", "sqlite3", "tkinter"),
    *(f"PIL.{name}" for name in ("_avif", "_imagingcms", "_imagingft", "_imagingtk", "_webp")),
    *(f"PySide6.{name}" for name in ("QtDBus", "QtNetwork", "QtOpenGL", "QtOpenGLWidgets")),
    *(f"numba.np.ufunc.{name}" for name in ("omppool", "tbbpool")),  # no solver uses numba's own threads
]
UNUSED_FILES = re.compile(
    r"PySide6/(Qt/)?translations/"
    r"|PySide6/opengl32sw"
    r"|matplotlib/mpl-data/(sample_data|images)/"
    r"|sklearn/datasets/"
    r"|.*\.dist-info/(direct_url\.json|RECORD|uv_\w+\.json|sboms/)"  # direct_url.json holds the builder's path
    r"|.*\.(pxd|pxi|pyx|tp|c|cpp|h|build)$"
)
QT_PLUGIN = re.compile(r"PySide6/(?:Qt/)?plugins/(.*)")
USED_QT_PLUGINS = re.compile(
    r"platforms/(lib)?q(cocoa|offscreen|wayland|windows|xcb)\b"
    r"|(iconengines|imageformats)/(lib)?qsvg"
    r"|platforminputcontexts/lib(compose|ibus)"  # accents, and East Asian text
    r"|platformthemes/libqxdgdesktopportal"  # the desktop's own file dialog
    r"|wayland-decoration-client/|wayland-shell-integration/libxdg-shell"
)
# Of the Linux system's libraries, only those that a desktop may lack or have under another name are carried along.
# The rest (C++ runtime, GLib, fonts, OpenGL, X11) must match the user's drivers and settings.
CARRIED_LIBRARIES = re.compile(
    r"lib(python|bz2|crypto|ffi|lzma|mpdec|ssl|zstd|xcb-(cursor|icccm|image|keysyms|render-util|util)\.)"
)


def distributions() -> dict[str, Distribution]:
    """The application, and all that it requires on this platform."""
    found: dict[str, Distribution] = {}
    seen: set[Requirement] = set()
    wanted = [Requirement(APPLICATION)]
    while wanted:
        if (requirement := wanted.pop()) not in seen:
            seen.add(requirement)
            found[canonicalize_name(requirement.name)] = package = distribution(requirement.name)
            extras = [{"extra": extra} for extra in ("", *requirement.extras)]
            needs = map(Requirement, package.requires or ())
            wanted += [need for need in needs if not need.marker or any(map(need.marker.evaluate, extras))]
    return dict(sorted(found.items()))


def excluded_modules() -> list[str]:
    """Libraries import pytest, Dask and the like if they find them. So whatever isn't required is barred."""
    required = distributions().keys()
    owners = packages_distributions().items()
    return [*UNUSED_MODULES, *(name for name, names in owners if required.isdisjoint(map(canonicalize_name, names)))]


def own_modules() -> dict[str, Path]:
    paths = sorted(ROOT.glob("gems_app/**/*.py"))
    return {".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path for path in paths}


def is_from_system(source: str) -> bool:
    return sys.platform == "linux" and Path(source).parent.name.endswith(("-linux-gnu", "lib64"))


def trimmed(entries: list[Entry]) -> list[Entry]:
    """Without unused files and plugins, nor the libraries and links that only they needed."""
    kept = [entry for entry in entries if _is_used(*entry)]
    needed = _needed_libraries(kept)
    kept = [entry for entry in kept if not _is_only_linked(entry) or PurePath(entry[0]).name in needed]
    places = {PurePath(place) for place, _, _ in kept}
    gone = {PurePath(place).name for place, _, kind in entries if kind != "SYMLINK" and PurePath(place) not in places}
    return [entry for entry in kept if entry[2] != "SYMLINK" or PurePath(entry[1]).name not in gone]


def _is_used(place: str, source: str, kind: str) -> bool:
    place = PurePath(place).as_posix()
    if plugin := QT_PLUGIN.match(place):
        return bool(USED_QT_PLUGINS.match(plugin[1]))
    if is_from_system(source):
        return bool(CARRIED_LIBRARIES.match(place))
    return not UNUSED_FILES.match(place)


def _is_only_linked(entry: Entry) -> bool:
    """Whether it is there only because another binary links to it. Nothing opens these by name."""
    place, source, kind = entry
    is_qt = PurePath(place).name.startswith(("libQt6", "Qt6"))  # not macOS's frameworks, which must stay whole
    return kind == "BINARY" and (is_qt or is_from_system(source)) and "python" not in place


def _needed_libraries(entries: list[Entry]) -> set[str]:
    linked = {PurePath(entry[0]).name: entry[1] for entry in entries if _is_only_linked(entry)}
    binaries = [entry for entry in entries if entry[2] in ("BINARY", "EXTENSION")]
    wanted = [entry[1] for entry in binaries if not _is_only_linked(entry)]
    needed: set[str] = set()
    while wanted:
        names = {PurePath(name).name for name, _ in get_imports(wanted.pop())} & linked.keys() - needed
        needed |= names
        wanted += [linked[name] for name in names]
    return needed
