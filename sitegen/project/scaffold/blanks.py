"""Filling in our file templates, and writing them without replacing anything of the user's."""

import re
from collections.abc import Mapping
from pathlib import Path

from sitegen.errors import SitegenError
from sitegen.files import write_atomically

TEMPLATES = Path(__file__).parent


def filled(template: Path, values: Mapping[str, str]) -> str:
    """Blanks are `@@name@@`, since the files are full of Jinja's and GitHub's own braces."""
    return re.sub(r"@@(\w+)@@", lambda blank: values[blank[1]], template.read_text("utf-8"))


def write_new(files: Mapping[Path, str]) -> list[Path]:
    """Writes all or, if one is already there with other content, none."""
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
