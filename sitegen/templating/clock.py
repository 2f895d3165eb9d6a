"""Templates that read only the run's time or id, which can be evaluated again without their node."""

import re
from contextlib import suppress
from functools import lru_cache

from jinja2 import Environment, TemplateSyntaxError, nodes

from sitegen.errors import SitegenError
from sitegen.templating.command import Command
from sitegen.templating.jinja.basics import Modules
from sitegen.templating.jinja.templates import Templates

CLOCK_NAMES = ("run_started_at", "invocation_id", "modules")
MENTIONS_CLOCK = re.compile(r"run_started_at|invocation_id|modules\.datetime")


@lru_cache(maxsize=1024)
def is_clock_template(text: str) -> bool:
    """Whether it reads the clock or the run's id, and nothing else."""
    if MENTIONS_CLOCK.search(text) and "random" not in text:
        with suppress(TemplateSyntaxError):
            names = {name.name for name in Environment().parse(text).find_all(nodes.Name)}
            return bool(names) and names.issubset(CLOCK_NAMES)
    return False


def read_clock(template: str, templates: Templates, command: Command) -> str | None:
    """What a clock template gives in this run. None if it fails, which an ordinary render then explains."""
    modules = Modules(on_clock=templates.note_varied)
    scope = {"run_started_at": command.started_at, "invocation_id": command.id, "modules": modules}
    try:
        return str(templates.render(template, scope))
    except SitegenError:
        return None
