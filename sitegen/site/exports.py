"""The site for programs: JSON for each node, and an `llms.txt` that lists them."""

import re
from collections.abc import Iterator

import msgspec

from sitegen.catalog.entries import Catalog, Entry, Problem
from sitegen.site.language.messages import ENGLISH, speaking
from sitegen.site.text.catalog_words import entry_in_words
from sitegen.site.text.formatting import time_text
from sitegen.site.text.markdown import summary
from sitegen.site.text.node_words import SECTION_WORDS
from sitegen.site.text.phrase_words import said
from sitegen.site.text.status_words import STATUS_WORDS, VERDICT_WORDS
from sitegen.site.urls import SECTIONS, json_url

JSON_VERSION = 1
_MARKDOWN_PUNCTUATION = re.compile(r"[\\`*<>\[\]&]")


@speaking(ENGLISH)
def node_json(entry: Entry) -> bytes:
    return msgspec.json.encode({"version": JSON_VERSION, "node": entry_in_words(entry)})


@speaking(ENGLISH)
def llms_txt(catalog: Catalog, title: str, urls: dict[str, str]) -> bytes:
    lines = [
        f"# {_text(title)}",
        "",
        f"> {_text(summary(catalog.overview, 400)) or 'The data catalog of a dbt project.'}",
        "",
        "Each link is JSON with a node's description, columns, column lineage, tests, health and SQL.",
        "In it, `node.columns` has each column's type, description and inputs, and `node.health` the node's"
        " own problems and those upstream.",
        *_results(catalog),
    ]
    problems = [_problem(problem, catalog, urls) for problem in catalog.problems]
    lines += ["", "## Problems", "", *problems] if problems else []
    for node_type, section in SECTIONS.items():
        entries = sorted(catalog.shown(node_type), key=lambda entry: entry.name)
        lines += ["", f"## {SECTION_WORDS[section]}", ""] if entries else []
        for entry in entries:
            lines += _node(entry, urls)
    return "\n".join([*lines, ""]).encode()


def _results(catalog: Catalog) -> Iterator[str]:
    totals = catalog.totals
    if totals.newest_result:
        at = time_text(totals.newest_result)
        yield f"Health is as of {at}. Checks that passed: {totals.passed:,} of {totals.checks:,}."
    if catalog.from_trial:
        yield "Results and row counts are from a trial build on a copy of the database."


def _problem(problem: Problem, catalog: Catalog, urls: dict[str, str]) -> str:
    entry = catalog.entries.get(problem.node)
    subject = _link(entry, urls) if entry else _text(catalog.project)
    return f"- {subject}: {STATUS_WORDS[problem.state]}. {_text(said(problem.summary))}."


def _node(entry: Entry, urls: dict[str, str]) -> Iterator[str]:
    yield ": ".join(filter(None, [f"- {_link(entry, urls)}", _text(summary(entry.description))]))
    if entry.verdict:
        yield f"  - Health: {VERDICT_WORDS[entry.verdict.status]}"
    elif entry.is_checked:
        upstream = f"; problems upstream: {count:,}" if (count := entry.health.upstream_count) else ""
        yield f"  - Health: {STATUS_WORDS[entry.health.state]}{upstream}"
    if names := [column.name for column in entry.columns if not column.missing]:
        yield f"  - Columns: {_text(', '.join(names))}"


def _link(entry: Entry, urls: dict[str, str]) -> str:
    return _text(entry.name) if entry.hidden else f"[{_text(entry.name)}]({json_url(urls[entry.id])})"


def _text(text: str) -> str:
    return _MARKDOWN_PUNCTUATION.sub(r"\\\g<0>", " ".join(text.split()))
