"""Cases as data, and requests for them."""

import re
from dataclasses import dataclass
from pathlib import Path

import yaml

from sitegen.lineage.request import Input, Request
from sitegen.lineage.trace import trace
from sitegen.site.text.catalog_words import with_english_reasons

CASES = Path(__file__).parent / "cases"
TABLES = yaml.safe_load((CASES / "tables.yml").read_text("utf-8"))


@dataclass(frozen=True)
class Case:
    group: str
    title: str
    sql: str
    labels: dict[str, str]

    @property
    def columns(self):
        return [name for name in self.labels if not re.fullmatch(r"\(\w+\)", name)]


def read_cases(pattern="*.sql"):
    for path in sorted(CASES.glob(pattern)):
        for title, sql, labels in re.findall(
            r"^-- # (.*)\n((?s:.*?));\n-- (.*)$", path.read_text("utf-8"), re.M
        ):
            pairs = (label.partition(":") for label in labels.split("; "))
            yield Case(
                path.stem.partition("_")[0], title, sql, {name: text.strip() for name, _, text in pairs}
            )


def traced(sql, group="duckdb", own_columns=None, tables=None, **fields):
    """The lineage of a query over the tables of a group of cases."""
    inputs = [
        Input(
            f"model.shop.{name}",
            [("memory", "main", name)],
            [
                (column, kind if re.search("struct|row|map|tuple", kind, re.I) else "")
                for column, kind in (columns or {}).items()
            ],
            complete=columns is not None,
        )
        for name, columns in (tables or TABLES[group]).items()
    ]
    request = Request(
        sql=sql,
        adapter_type="duckdb" if group == "unbuilt" else group,
        inputs=inputs,
        own_columns=own_columns and [(name, "") for name in own_columns],
        **fields,
    )
    return with_english_reasons({"": trace(request)})[""]


def label(edge):
    return f"{edge.node.rpartition('.')[2]}.{edge.column}"


def labels_of(lineage):
    """In the form that cases are written in."""
    edges = {name: column.inputs for name, column in lineage.columns.items()}
    for edge in lineage.indirect:
        edges.setdefault(f"({edge.role})", []).append(edge)
    labels = {name: sorted(map(label, sources)) for name, sources in edges.items()}
    if only_read := set(map(label, lineage.reads)).difference(*labels.values()):
        labels["(reads)"] = sorted(only_read)
    if lineage.status != "traced":
        labels["(status)"] = [lineage.status]
    return {name: " ".join(sources) for name, sources in labels.items()}
