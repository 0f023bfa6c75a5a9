"""The Linux packages: an archive that runs where it is unpacked, and a .deb."""

import os
import shutil
import subprocess
from importlib.metadata import metadata
from pathlib import Path

from contents import ROOT
from notices import NOTICES

HERE = Path(__file__).parent
PACKAGE = "gems-app"
HOME = f"usr/lib/{PACKAGE}"
CONTROL = """\
Package: {package}
Version: {release}
Architecture: {architecture}
Maintainer: The GEMS developers
Installed-Size: {kibibytes}
Depends: {depends}, fonts-dejavu-core
Recommends: shared-mime-info, hicolor-icon-theme, xdg-utils
Section: science
Priority: optional
Description: diagnostic models from gene expression data
 {summary}
 For research use only. It is not a medical device.
"""


def finish(folder: Path) -> None:
    """Drop debugging symbols, and put the notices where they are seen."""
    subprocess.run(["strip", "--strip-unneeded", *filter(_can_strip, _libraries(folder))], check=True)
    (folder / NOTICES).symlink_to(f"_internal/{NOTICES}")
    subprocess.run(["chmod", "-R", "u=rwX,go=rX", folder], check=True)  # whatever the builder's umask


def archive(folder: Path, name: str, quick: bool) -> Path:
    target = folder.with_name(f"{name}.tar" if quick else f"{name}.tar.xz")
    options = ["--owner=0", "--group=0", "--numeric-owner", *([] if quick else ["--use-compress-program=xz -T0"])]
    subprocess.run(["tar", "-cf", target, *options, "-C", folder.parent, folder.name], check=True)
    return target


def deb(folder: Path, work: Path, release: str, quick: bool) -> Path:
    """dpkg's triggers bring the menu, icon and file type caches up to date, so it needs no scripts."""
    root = work / "debian" / PACKAGE
    shutil.copytree(folder, root / HOME, symlinks=True, copy_function=os.link)
    for source, place in {
        HERE / "gems.desktop": "applications/gems.desktop",
        HERE / "mime.xml": f"mime/packages/{PACKAGE}.xml",
        ROOT / "resources/icon.svg": f"icons/hicolor/scalable/apps/{PACKAGE}.svg",
        folder / NOTICES: f"doc/{PACKAGE}/copyright",
    }.items():
        (target := root / "usr/share" / place).parent.mkdir(parents=True)
        shutil.copyfile(source, target)
    (root / "usr/bin").mkdir()
    (root / "usr/bin/gems").symlink_to(f"../lib/{PACKAGE}/gems")

    (root / "DEBIAN").mkdir()
    architecture = _output("dpkg", "--print-architecture")
    control = CONTROL.format(
        package=PACKAGE,
        release=release,
        architecture=architecture,
        kibibytes=_output("du", "-sk", root).split()[0],
        depends=_system_dependencies(root / HOME, work),
        summary=metadata(PACKAGE)["Summary"],
    )
    (root / "DEBIAN/control").write_text(control, encoding="utf-8")
    subprocess.run(["chmod", "-R", "u=rwX,go=rX", root], check=True)
    target = folder.with_name(f"{PACKAGE}_{release}_{architecture}.deb")
    _output("dpkg-deb", "--root-owner-group", "-Znone" if quick else "-Zxz", "--build", root, target)
    return target


def _system_dependencies(home: Path, work: Path) -> str:
    """The packages, with their least versions, that hold what the binaries link to."""
    (work / "debian/control").touch()  # dpkg-shlibdeps wants to be in a source package
    options = ("-O", "--warnings=0", "--ignore-missing-info", f"-l{home / '_internal'}")
    return _output("dpkg-shlibdeps", *options, home / "gems", *_libraries(home), cwd=work).partition("=")[2]


def _libraries(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if ".so" in path.suffixes and not path.is_symlink()]


def _can_strip(library: Path) -> bool:
    """strip can damage what auditwheel has patched: a wheel's .libs, and what links to them. Qt is left as it came."""
    is_exempt = library.parent.suffix == ".libs" or not {"PySide6", "shiboken6"}.isdisjoint(library.parts)
    return not is_exempt and ".libs" not in _output("readelf", "--dynamic", library)


def _output(*command: str | Path, cwd: Path | None = None) -> str:
    return subprocess.check_output(command, text=True, cwd=cwd).strip()
