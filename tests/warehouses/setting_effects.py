"""Trying the examples of settings_examples.yml, to see which settings change nothing."""

import json
import os
import re
import warnings
from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from unittest import mock

import yaml

from sitegen.warehouse.connection import Access

EXAMPLES = yaml.safe_load(Path(__file__).with_name("settings_examples.yml").read_bytes())
_CLIENTS = {
    "duckdb": "duckdb.connect",
    "postgres": "psycopg.connect",
    "snowflake": "snowflake.connector.connect",
    "bigquery": "google.cloud.bigquery.Client",
    "trino": "trino.dbapi.Connection",
}
_QUERY = "select 1 as id, 2 as n, date '2024-01-31' as day"
_COLUMNS = [
    {"name": name, "data_type": kind} for name, kind in (("id", "int"), ("n", "int"), ("day", "date"))
]


def handed_to_client(warehouse):
    """All that a stand-in for the client library is told, while connecting and sending one query."""
    with (
        mock.patch(_CLIENTS[warehouse.type]) as client,
        mock.patch.dict(os.environ),
        warnings.catch_warnings(),
    ):
        client().cursor().rowcount = 0
        client().cursor().__enter__().configure_mock(rowcount=0, pgresult=None, nextset=lambda: False)
        warehouse.connect(Access.WRITE).execute("select 1")
        calls = [tuple(call) for call in client.mock_calls]
        return _contents([calls, os.environ.get("KRB5_CLIENT_KTNAME"), len(warnings.filters)])


def _contents(value, depth=8):
    """Without the objects' identities, so that two can be compared."""
    if isinstance(value, str | bytes | int | float):
        return value
    if not depth or isinstance(value, mock.Base):
        return None
    if isinstance(value, Mapping):
        return {str(key): _contents(each, depth - 1) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_contents(each, depth - 1) for each in value]
    own = value.keywords if isinstance(value, partial) else getattr(value, "__dict__", {})
    return type(value).__name__, _contents(own, depth)


def configs_without_effect(project, engine, must_succeed):
    """Builds a node for each example twice, and compares its statements with those of a node without it."""
    groups, nodes = EXAMPLES[engine]["configs"], {}
    for number, group in enumerate(groups):
        nodes[f"node{number}_"] = group["given"]
        nodes |= {f"node{number}_{key}": group["given"] | {key: value} for key, value in group["try"].items()}
    twins = {f"node{number}_twin": groups[number]["given"] for number in (0, len(groups) - 1)}
    nodes |= twins
    for name, config in nodes.items():
        text = f"{{{{ config(**{config}) }}}}{_QUERY}"
        if "strategy" in config:
            project.write({f"snapshots/{name}.sql": f"{{% snapshot {name} %}}{text}{{% endsnapshot %}}"})
        else:
            project.write({f"models/{name}.sql": text})
    contracts = [{"name": name, "columns": _COLUMNS} for name in nodes if "contract" in nodes[name]]
    project.write({"models/p.yml": json.dumps({"models": contracts})})
    for command in (["build"], ["run", "--select", "config.materialized:incremental"]):
        project.run(*command, code=0 if must_succeed else None)
    sent = defaultdict(set)
    log = (project.root / "logs/sql.log").read_text("utf-8")
    for name, sql in re.findall(r"^-- \S+ \S+ \w+\.shop\.(\w+)\n(.*?)\n;\n\n", log, re.S | re.M):
        sent[name].add(re.sub(r"node\d+_\w*", "node", sql, flags=re.I))
    shared = ("show objects", "select table_name", "select relname")  # sent for whichever node comes first
    unchanged = {
        name
        for name in nodes
        if all(sql.startswith(shared) for sql in sent[name] - sent[name.partition("_")[0] + "_"])
    }
    assert unchanged >= twins.keys(), "the same config must give the same statements"
    return sorted(name for name in unchanged - twins.keys() if not name.endswith("_"))
