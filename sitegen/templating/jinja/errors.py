"""Turning the exceptions that templates raise into errors that a user can act on."""

import re

import jinja2

from sitegen.errors import SitegenError

_WRONG_CALL = re.compile(r"(?:\w+\.)?([a-z]\w*)\(\) ((?:missing|got|takes) .*)")


def explain(error: Exception, template: jinja2.Template | None) -> SitegenError:
    """Convert an exception from a template into a SitegenError with the template's line number."""
    if isinstance(error, SitegenError):
        explained = error
    elif isinstance(error, jinja2.UndefinedError):
        explained = UndefinedName(str(error))
    elif isinstance(error, RecursionError):
        explained = SitegenError("Something here, such as a variable, refers to itself or nests too deeply.")
    elif isinstance(error, jinja2.TemplateError):
        explained = SitegenError(f"{error}.")
    elif call := _WRONG_CALL.fullmatch(str(error)):
        explained = SitegenError(f"The arguments of `{call[1]}` are wrong: {call[2]}.")
    else:
        explained = SitegenError(f"{type(error).__name__}: {error}")
    trace = error.__traceback__
    while template is not None and trace and explained.path is None:
        if template == trace.tb_frame.f_globals.get("__jinja_template__"):
            explained.line = template.get_corresponding_lineno(trace.tb_lineno)
        trace = trace.tb_next
    return explained


class UndefinedName(SitegenError):
    """A template used an undefined name. `name` is empty for a missing attribute of an ordinary value."""

    def __init__(self, message: str) -> None:
        missing = re.fullmatch(
            r"'(.+)' is undefined|'sitegen\.[\w.]*\.(\w+) object' has no attribute '(.+)'", message
        )
        self.name = missing[1] or missing[3] if missing else ""
        self.owner = missing[2] if missing and missing[2] != "PackageScope" else None  # one of our classes
        if self.owner:
            super().__init__(f"'{self.name}' is not a supported member of {self.owner}.")
        else:
            super().__init__(f"No macro or variable is called '{self.name}'." if missing else f"{message}.")
