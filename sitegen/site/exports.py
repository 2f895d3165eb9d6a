"""The site for programs: JSON for each node, and an `llms.txt` that lists them."""

import re

import msgspec

from sitegen.catalog.entries import Catalog, Entry
from sitegen.site.text.markdown import summary
from sitegen.site.urls import SECTIONS, json_url, title_of

JSON_VERSION = 1
_MARKDOWN_PUNCTUATION = re.compile(r"[\\`*<>\[\]&]")


def node_json(entry: Entry) -> bytes:
    return msgspec.json.encode({"version": JSON_VERSION, "node": entry})


def llms_txt(catalog: Catalog, title: str, urls: dict[str, str]) -> bytes:
    lines = [
        f"# {_text(title)}",
        "",
        f"> {_text(summary(catalog.overview, 400)) or 'The data catalog of a dbt project.'}",
        "",
        "Each link is JSON with a node's description, columns, column lineage, tests, health and SQL.",
    ]
    if catalog.from_trial:
        lines.append("Results and row counts are from a trial build on a copy of the database.")
    for node_type, section in SECTIONS.items():
        entries = sorted(catalog.shown(node_type), key=lambda entry: entry.name)
        lines += ["", f"## {title_of(section)}", ""] if entries else []
        for entry in entries:
            link = f"- [{_text(entry.name)}]({json_url(urls[entry.id])})"
            lines.append(": ".join(filter(None, [link, _text(summary(entry.description))])))
    return "\n".join([*lines, ""]).encode()


def _text(text: str) -> str:
    return _MARKDOWN_PUNCTUATION.sub(r"\\\g<0>", " ".join(text.split()))
