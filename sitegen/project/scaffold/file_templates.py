"""Filling in file templates, and writing them without overwriting the user's files."""

import re
from collections.abc import Mapping
from pathlib import Path

from sitegen.errors import SitegenError
from sitegen.files import write_atomically

TEMPLATES = Path(__file__).parent


def filled(template: Path, values: Mapping[str, str]) -> str:
    """Replace each `@@name@@`. Braces cannot be the markers, since Jinja and GitHub both use them."""
    return re.sub(r"@@(\w+)@@", lambda blank: values[blank[1]], template.read_text("utf-8"))


def write_new(files: Mapping[Path, str]) -> list[Path]:
    """Write all the files, or none if one of them exists with other content."""
    try:
        for path, text in files.items():
            if path.is_symlink() or (path.exists() and path.read_bytes() != text.encode()):
                hint = "Move it away to have it written afresh."
                raise SitegenError("This file exists already, so nothing was written.", str(path), hint=hint)
        for path, text in files.items():
            write_atomically(path, text.encode())
    except OSError as error:
        raise SitegenError(f"This cannot be written: {error.strerror}.", str(error.filename)) from None
    return list(files)
