"""Templates stay in their sandbox, and input past a limit is refused rather than exhausting the machine."""

import sys
from collections.abc import Mapping
from pathlib import Path
from types import CodeType, FrameType, ModuleType

import pytest

import sitegen
from sitegen.pipeline.engine.connect import connect
from sitegen.runner.compiler import Compiler
from sitegen.templating.context import Context
from sitegen.warehouse.base import Warehouse
from sitegen.warehouse.connection import Access
from sitegen.warehouse.session import Session
from tests.stages import parsed_project

CAPPED = (
    sys.executable,
    "-c",
    "import resource; resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))\n"
    "from sitegen.cli.main import main; main()",
)
ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 30))
PAST_LIMITS = {
    "alias expansion": ({"models/s.yml": ALIAS_BOMB}, "s.yml", "limit of"),
    "an alias in itself": ({"models/s.yml": "a: &a [*a]"}, "s.yml", "limit of"),
    "YAML nesting": ({"models/s.yml": "a: " + "[" * 200_000}, "s.yml", "nest"),
    "file size": ({"models/a.sql": "select 1" + " " * 40 * 2**20}, "a.sql", "limit of"),
    "macro recursion": (
        {"macros/m.sql": "{% macro f() %}{{ f() }}{% endmacro %}", "models/a.sql": "{{ f() }}"},
        "a.sql",
        "limit of",
    ),
    "a variable in itself": (
        {"models/a.sql": "{{ var('v') }}", "dbt_project.yml": "name: shop\nvars: {v: \"{{ var('v') }}\"}"},
        "a.sql",
        "itself",
    ),
    "Jinja nesting": (
        {"models/a.sql": "{{ " + "(" * 5_000 + "1" + ")" * 5_000 + " }}"},
        "a.sql",
        "too deeply",
    ),
    "a huge range": ({"models/a.sql": "{% for n in range(10**9) %}x{% endfor %}"}, "a.sql", "too big"),
    "a huge text": ({"models/a.sql": "{{ 'x' * 10**11 }}"}, "a.sql", "limit of"),
    "a huge power": ({"models/a.sql": "{{ 9 ** (9 ** 10) }}"}, "a.sql", "limit of"),
}
ESCAPES = [
    "''.__class__.__mro__",
    "ref.__call__.__globals__",
    "lipsum.__globals__.os",
    "adapter._context",
    "adapter['_warehouse']",
    "adapter | attr('_context')",
    "'{0._context}'.format(adapter)",
    "modules.re.enum.sys",
    "modules.pytz.sys.modules",
    "modules.itertools.chain.mro()",
    "([1] | map('int')).gi_frame.f_globals",
]


@pytest.mark.parametrize("name", PAST_LIMITS)
def test_refused_under_a_memory_cap(project, name):
    files, path, cause = PAST_LIMITS[name]
    output = project.write(files).run("parse", code=2, command=CAPPED).output
    assert path in output
    assert cause in output


def test_deep_sql_fails_its_model_and_not_the_site(project):
    project.write(
        {
            "models/a.sql": "select " + "(1 + " * 3_000 + "1" + ")" * 3_000 + " as n",
            "models/b.sql": "select 1 as n",
        }
    )
    project.run("docs", "generate", code=1)
    assert [node["status"] for node in project.artifact("lineage.json")["nodes"].values()] == [
        "untraced",
        "traced",
    ]


def test_known_escapes_fail(project):
    project.write(
        {
            f"models/m{n}.sql": f"select 1 {{% if execute %}}-- {{{{ {code} }}}}{{% endif %}}"
            for n, code in enumerate(ESCAPES)
        }
    )
    project.run("run", code=1)
    assert list(project.statuses().values()) == ["error"] * len(ESCAPES)


def test_nothing_that_a_template_can_reach_is_an_internal(project):
    project.write({"models/a.sql": "select 1 as id"})
    parsed = parsed_project(sitegen.Options(project_dir=project.root))
    with connect(parsed, Access.WRITE) as runtime, runtime.database.session() as session:
        context = Compiler(runtime).context(parsed.manifest.nodes["model.shop.a"], session)
        sandbox = parsed.invocation.templates.get("{{ 1 }}").environment
        level = {
            "context": context.scope,
            "rows": context.call("run_query", "select 1 as id"),
            "macro": context.resolve("run_hooks"),
        }
        seen = {}
        for _ in range(5):
            below = {}
            for path, value in level.items():
                assert not isinstance(
                    value, Context | Session | Warehouse | ModuleType | FrameType | CodeType | Path
                ), path
                if id(value) not in seen and not isinstance(value, str | int | float):
                    seen[id(value)] = value
                    names = {name: getattr(value, name, None) for name in dir(value)}
                    names = {
                        name: item
                        for name, item in names.items()
                        if sandbox.is_safe_attribute(value, name, item)
                    }
                    names |= dict(value) if isinstance(value, Mapping) else {}
                    below |= {f"{path}.{name}": item for name, item in names.items()}
            level = below
    assert len(seen) > 500
