"""Each setting of a dbt adapter is honoured, refused, or documented as having no effect."""

import re
from pathlib import Path

import pytest
import yaml

from sitegen.errors import SitegenError
from sitegen.warehouse.registry import ENGINES, warehouse_class
from tests.support import REPOSITORY
from tests.warehouses import dbt_adapters, targets

SETTINGS = yaml.safe_load(Path(__file__).with_name("settings.yml").read_bytes())
TARGETS = {
    "duckdb": {},
    "postgres": targets.postgres_target(9),
    "snowflake": targets.snowflake_target(9),
    "bigquery": targets.bigquery_target(9),
    "trino": targets.trino_target(9),
}
each_engine = pytest.mark.parametrize("engine", ENGINES)


def listed(engine, verdict, kinds=("profile", "configs")):
    return [name for kind in kinds for name in SETTINGS[engine][kind].get(verdict, "").split()]


def warehouse(engine, **fields):
    return warehouse_class(engine)(TARGETS[engine] | {"schema": "s"} | fields, Path(), {}, {})


@each_engine
def test_every_setting_of_the_dbt_adapter_has_one_verdict(engine):
    known = {"profile": dbt_adapters.profile_fields(engine), "configs": dbt_adapters.model_configs(engine)}
    for kind, names in known.items():
        assert sorted(" ".join(SETTINGS[engine][kind].values()).split()) == sorted(names)


@each_engine
def test_what_is_honoured_is_read(engine):
    """What each does is tested with its warehouse. This fails when the code stops reading one."""
    package = REPOSITORY / "sitegen"
    files = [
        *package.glob(f"warehouse/{engine}/*.py"),
        *package.glob("warehouse/*.py"),
        *(path for stage in ("runner", "templating", "project") for path in (package / stage).rglob("*.py")),
    ]
    code = "".join(path.read_text("utf-8") for path in files)
    read = set(re.findall(r"""(?:["']|config\.)(\w+)""", code))
    assert [name for name in listed(engine, "honoured") if name not in read] == []


@each_engine
def test_what_is_refused_is_named(engine):
    for name in listed(engine, "refused", ["profile"]):
        with pytest.raises(SitegenError, match=f"`{name}` is not supported"):
            warehouse(engine, **{name: "x"}).check_can_connect()
    plain = warehouse(engine)
    for name in set(listed(engine, "refused", ["configs"])) - set(plain.unsupported_configs):
        with pytest.raises(SitegenError, match=f"`{name}(: iceberg)?` is not supported"):
            plain.create_sql(plain.relation("d", "s", "a", "table"), {name: "iceberg"}, False)


@each_engine
def test_what_has_no_effect_gives_a_warning(engine):
    kind = warehouse_class(engine)
    assert list(kind.idle_fields) == listed(engine, "no effect", ["profile"])
    never_a_config = {"snapshot_table_column_names"}  # a slip in dbt's macros
    assert set(kind.idle_configs) == set(listed(engine, "no effect", ["configs"])) - never_a_config


@each_engine
def test_the_manual_lists_what_is_refused_or_has_no_effect(engine):
    manual = (REPOSITORY / "docs/warehouses.md").read_text("utf-8")
    section = re.search(rf"^## {engine}\w*\n(.*?)(?=^## |\Z)", manual, re.I | re.S | re.M)[1]
    for verdict, label in (("refused", "Refused"), ("no effect", "No effect")):
        row = "".join(re.findall(rf"^\| {label} \|.*", section, re.M))
        assert set(listed(engine, verdict)) <= set(re.findall(r"`(\w+)", row))
