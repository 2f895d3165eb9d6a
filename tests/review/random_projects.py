"""Small random projects, and random edits to them. Every column is a number, so any formula fits."""

import json
import random
from dataclasses import dataclass, replace

import duckdb

from tests.support import PROFILES, PROJECT_FILE

NAMES = list("abcdefg")
# `{p}` and `{q}` are parents, `{x}` and `{y}` columns of the first, `{z}` one of the second, `{n}` any name.
SHAPES = [
    "select * from {p}",
    "select * exclude ({x}) from {p}",
    "select * replace ({x} + 1 as {x}) from {p}",
    "select *, {x} * 2 as {n} from {p}",
    "select distinct * from {p}",
    "select count(*) as {n} from (select distinct * from {p})",
    "select {x} from {p} where {y} > 1",
    "select {x} + 1 as {n}, {n} * 2 as twice from {p}",
    "select {x} as {n} from {p} where {n} > 1",
    "select {x}, sum({y}) as total from {p} group by all",
    "select *, count(*) as many from {p} group by all",
    "select * from {p} order by all limit 3",
    "select columns('[a-d]') from {p}",
    "select hash(t) % 97 as {n} from {p} t",
    "select * from {p} natural join {q}",
    "select count(*) as {n} from {p} natural left join {q}",
    "select {x}, {z} as other from {p} join {q} using ({x})",
    "select {y} from {p} l left join {q} r on l.{x} = r.{z}",
    "select l.*, r.{z} as other from {p} l join {q} r on l.{x} = r.{z}",
    "select {x} from {p} l where exists (select 1 from {q} where {z} = l.{x} + 1)",
    "select {x} from {p} where {x} in (select {y} from {q})",
    "select * from {p} union all select * from {q}",
    "select * from {p} union all by name select * from {q}",
    "select {x} from {p} except select {z} from {q}",
    "select first from {p} t(first)",
    "with unused as (select {y} from {p}) select {x} from {p}",
    "with every as (select * from {p}) select {x} from every order by {y}",
    "select sum(value) as {n} from (unpivot {p} on columns(*))",
    "select {x} from {p} qualify rank() over (order by {y}) < 3",
]
MATERIALIZATIONS = ["view", "table", "table", "ephemeral"]


@dataclass(frozen=True)
class Staging:
    """The models that get edited: a list of (formula, name) from the seed."""

    items: tuple
    tail: str = ""
    materialized: str = "table"

    @property
    def sql(self):
        items = ", ".join(f"{formula} as {name}" for formula, name in self.items)
        return f"{_config(self.materialized)} select {items} from {{{{ ref('raw') }}}} {self.tail}"


class RandomProject:
    def __init__(self, seed, connection):
        """`connection` is an empty DuckDB, where each model is tried, so that the project builds."""
        self.random, self._connection = random.Random(seed), connection
        rows = [[self.random.randint(1, 4) for _ in NAMES] for _ in range(9)]
        self.files = {
            "dbt_project.yml": PROJECT_FILE,
            "profiles.yml": PROFILES,
            ".gitignore": "target/\nlogs/\n*.duckdb\n",
            "seeds/raw.csv": "\n".join(",".join(map(str, row)) for row in [NAMES, *rows]),
        }
        self.stagings, self._columns = {}, {}
        for name in ("s1", "s2"):
            columns = self.random.sample(NAMES, 3)
            staging = Staging(tuple(zip(columns, columns, strict=True)), "", self._pick(MATERIALIZATIONS))
            self.stagings[name], self.files[f"models/{name}.sql"] = staging, staging.sql
            self._try(name, "select " + ", ".join(f"1 as {column}" for column in columns))
        while len(self._columns) < 6:
            self._add_model(f"m{len(self._columns)}")
        tested = self._pick(list(self._columns))
        column = {"name": self._pick(self._columns[tested]), "data_tests": ["not_null"]}
        if "ephemeral" not in self.files[f"models/{tested}.sql"]:
            self.files["models/tests.yml"] = json.dumps({"models": [{"name": tested, "columns": [column]}]})

    def edit(self):
        """The file that changes, with its new text."""
        name = self._pick(list(self.stagings))
        staging = self.stagings[name]
        first, second, *rest = items = self.random.sample(staging.items, len(staging.items))
        new = self._pick([column for column in NAMES if column not in dict(items)])

        def changed(swaps):
            return replace(staging, items=tuple(filter(None, (swaps.get(i, i) for i in staging.items))))

        edits = [
            changed({first: None}),
            changed({first: (first[0], new)}),
            changed({first: (f"{first[0]} + 1", first[1])}),
            changed({first: (new, new)}),
            changed({first: (second[0], first[1]), second: (first[0], second[1])}),
            changed({first: (first[0], second[1]), second: (second[0], new)}),
            replace(staging, items=(*staging.items, (new, new))),
            replace(staging, items=((new, new), *staging.items)),
            replace(staging, items=(second, first, *rest)),
            replace(staging, tail=f"where {new} > 1"),
        ]
        return {f"models/{name}.sql": self._pick(edits).sql}

    def _pick(self, options):
        return self.random.choice(options)

    def _add_model(self, name):
        p, q = self.random.sample(list(self._columns), 2)
        x, y, z = (self._pick(self._columns[parent]) for parent in (p, p, q))
        shape, names = self._pick(SHAPES), {"x": x, "y": y, "z": z, "n": self._pick(NAMES)}
        if self._try(name, shape.format(p=p, q=q, **names)):
            sql = shape.format(p=f"{{{{ ref('{p}') }}}}", q=f"{{{{ ref('{q}') }}}}", **names)
            materialized = self._pick(MATERIALIZATIONS)
            self.files[f"models/{name}.sql"] = f"{_config(materialized)} {sql}"
            if materialized == "ephemeral":  # or nothing might run it
                self.files[f"models/{name}_rows.sql"] = f"select * from {{{{ ref('{name}') }}}}"

    def _try(self, name, sql):
        try:
            columns = self._connection.sql(sql).columns
        except duckdb.Error:
            return False
        if len(set(columns)) < len(columns):
            return False
        self._connection.execute(f"create table {name} as {sql}")
        self._columns[name] = columns
        return True


def _config(materialized):
    return f"{{{{ config(materialized='{materialized}') }}}}"
