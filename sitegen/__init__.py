"""Build a dbt project, trace its columns and write a static catalog.

    import sitegen

    generated = sitegen.generate(sitegen.Options(project_dir=Path("shop")))
    print(generated.site.folder)

Each name is imported when it is first used, so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sitegen.api.adhoc import run_operation, show
    from sitegen.api.commands import (
        build,
        compile,
        ls,
        parse,
        retry,
        run,
        seed,
        snapshot,
        source_freshness,
        test,
    )
    from sitegen.api.generate import Generated, generate, generate_from_artifacts
    from sitegen.api.options import Options
    from sitegen.api.outcome import Outcome
    from sitegen.errors import SitegenError
    from sitegen.progress import Progress
else:
    _MODULES = (
        "errors",
        "progress",
        "api.options",
        "api.outcome",
        "api.commands",
        "api.adhoc",
        "api.generate",
    )

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(name)
        modules = (import_module(f"sitegen.{module}") for module in _MODULES)
        return next(getattr(module, name) for module in modules if hasattr(module, name))


__all__ = [
    "Generated",
    "Options",
    "Outcome",
    "Progress",
    "SitegenError",
    "build",
    "compile",
    "generate",
    "generate_from_artifacts",
    "ls",
    "parse",
    "retry",
    "run",
    "run_operation",
    "seed",
    "show",
    "snapshot",
    "source_freshness",
    "test",
]
