"""Refusing file names that are not UTF-8, since they become node names, SQL and JSON."""

import os
import sys

from sitegen.errors import SitegenError
from sitegen.project.settings.project import Project

_SUFFIXES = (".sql", ".py", ".csv", ".yml", ".yaml", ".md")


def check_file_names(project: Project) -> None:
    """Check the whole path of each source file, so that the folders above it are covered too."""
    for package in project.packages:
        for file in package.files([*package.all_folders, *package.folders("docs")], *_SUFFIXES):
            try:
                file.location.encode()
            except UnicodeEncodeError:  # Python keeps the bytes that it cannot decode as lone surrogates
                raise _undecodable(file.location) from None


def _undecodable(location: str) -> SitegenError:
    shown = os.fsencode(location).decode(errors="backslashreplace")
    if (encoding := sys.getfilesystemencoding()) != "utf-8":
        return SitegenError(f"Python reads file names as {encoding} here.", shown, hint="Set PYTHONUTF8=1.")
    return SitegenError("This path is not UTF-8 text.", shown, hint="Rename the file or folder.")
