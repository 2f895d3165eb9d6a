"""Resolving version ranges to one version of every package, including indirect dependencies."""

from sitegen.errors import SitegenError
from sitegen.project.deps.sources import Sources
from sitegen.project.deps.specs import Spec

MAX_ROUNDS = 100
_Key = tuple[str, ...]


def resolve(declared: list[Spec], sources: Sources, project_name: str) -> list[Spec]:
    """Pin every package. A version's own dependencies change the ranges, so repeat until stable."""
    pins: dict[_Key, Spec] = {}
    for _ in range(MAX_ROUNDS):
        chosen = {key: sources.pin(specs) for key, specs in _wanted(declared, pins, sources).items()}
        if chosen == pins:
            _check_names(list(pins.values()), project_name)
            return list(pins.values())
        pins = chosen
    hint = "Give exact versions for the packages that depend on each other."
    raise SitegenError(
        "The packages' ranges never settle on one set of versions.", declared[0].file, hint=hint
    )


def _wanted(declared: list[Spec], pins: dict[_Key, Spec], sources: Sources) -> dict[_Key, list[Spec]]:
    """Group all the entries by package, breadth first, which is the order of dbt's lock file."""
    wanted: dict[_Key, list[Spec]] = {}
    queue = list(declared)
    for spec in queue:
        if spec.key not in wanted and spec.key in pins:
            queue.extend(sources.needs(pins[spec.key]))
        wanted.setdefault(spec.key, []).append(spec)
    return wanted


def _check_names(pins: list[Spec], project_name: str) -> None:
    owners = {project_name.casefold(): "this project"}
    for pin in pins:
        name = pin.text("name")
        if name.casefold() in owners:
            cause = f"{pin.label} and {owners[name.casefold()]} are both called '{name}'."
            raise pin.error(cause, "A project can hold only one package of each name.")
        owners[name.casefold()] = pin.label
