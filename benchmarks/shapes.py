"""Projects of awkward shapes. Every model of the chains calls the macro `step`."""

from collections.abc import Iterator
from pathlib import Path

USUAL_SIZES = {"chain": 100, "ephemeral": 30, "hub": 100, "lattice": 50, "wide": 200, "union": 50}
_STEP = "{{% macro step() %}}{}{{% endmacro %}}\n"
_WIDE_MODELS = 30


def write_shape(project: Path, shape: str, size: int) -> str:
    """Return the name of its last model. The first is `m0`, and all have the column `a`."""
    models = dict(_models(shape, size))
    files = {f"models/{name}.sql": sql for name, sql in models.items()} | {
        "dbt_project.yml": "name: p\nprofile: p\nmodels: {p: {+materialized: table}}\n",
        "profiles.yml": "p: {target: dev, outputs: {dev: {type: duckdb, path: p.duckdb, threads: 2}}}\n",
        "macros/step.sql": _STEP.format(1),
    }
    for name, text in files.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text)
    return list(models)[-1]


def edit_macro(project: Path) -> None:
    (project / "macros/step.sql").write_text(_STEP.format(2))


def _models(shape: str, size: int) -> Iterator[tuple[str, str]]:
    more = "".join(f", {n} as c{n}" for n in range(size)) if shape == "wide" else ""
    yield "m0", f"select 1 as id, 1 + {{{{ step() }}}} as a{more}"
    if shape in ("chain", "ephemeral"):
        for n in range(1, size):
            config = "{{ config(materialized='ephemeral') }} " * (shape == "ephemeral" and n < size - 1)
            yield f"m{n}", f"{config}select id, a + {{{{ step() }}}} as a from {_ref(f'm{n - 1}')}"
    elif shape == "hub":
        yield from ((f"m{n}", f"select id, a + {n} as a from {_ref('m0')}") for n in range(1, size))
    elif shape == "wide":
        yield from ((f"m{n + 1}", f"select * from {_ref(f'm{n}')}") for n in range(_WIDE_MODELS))
    elif shape == "union":
        yield "m1", "\nunion all\n".join(f"select id, a + {n} as a from {_ref('m0')}" for n in range(size))
    else:
        for layer in range(size):
            left, right = (_ref(f"m{layer - 1}_{side}" if layer else "m0") for side in "lr")
            sql = f"select id, greatest(l.a, r.a) as a from {left} l join {right} r using (id)"
            yield from ((f"m{layer}_{side}", sql) for side in "lr")


def _ref(name: str) -> str:
    return f"{{{{ ref('{name}') }}}}"
