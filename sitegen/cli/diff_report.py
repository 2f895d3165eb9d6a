"""A comparison's report as text, as Markdown for a pull request, and as JSON."""

import re
from collections.abc import Callable, Iterator
from typing import TypeVar

import click
import msgspec

from sitegen.catalog.diff.report import WORST_FIRST, Affected, Change, Report, Severity
from sitegen.cli import data_report
from sitegen.site.language.messages import N_, Np_, Words, _, current_language, number
from sitegen.site.text.data_words import VERDICTS
from sitegen.site.text.formatting import join_list
from sitegen.site.text.review_words import HEADINGS

MARKER = "<!-- sitegen docs diff -->"  # the review workflow finds its earlier comment by this
MAX_MARKDOWN_BYTES = 60_000  # GitHub takes 65,536 characters in a comment
_LISTED = 6
_BREAKS_LISTED = 30
_UNCOMPARED_LISTED = 20
_MAX_SHARED = 60
_MAX_CODE = 300
_COLOURS = {"breaking": "red", "values": "yellow", "unknown": "magenta", "same": "green", "safe": "green"}
_TALLIED = {
    "breaking": N_("{count} breaking"),
    "values": N_("{count} changing values"),
    "unknown": N_("{count} of unknown effect"),
    "same": N_("{count} with the same data today"),
    "safe": N_("{count} safe"),
}
_GROUNDS = Words(
    {"text": Np_("rests on", "text"), "binder": Np_("rests on", "binder"), "data": Np_("rests on", "data")}
)
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_WORD = re.compile(r"(?:(?!(?<!\.)\.$)[^ 、。（）])+")  # without the stop that ends the sentence
_PLAIN_WORD = re.compile(r"(?!www\.)(--)?[A-Za-z]+([-'][A-Za-z]+)*[.,]?|\d+[.,]?", re.IGNORECASE)
# Nothing outside ASCII is markup, nor is such punctuation beside it.
_FOREIGN = re.compile(r"\(?[^\x00-\x7f]+[.,:()]*")
_Style = Callable[[str], str]
T = TypeVar("T")


def as_json(report: Report) -> str:
    content = {"version": 1, "counts": report.counts} | msgspec.structs.asdict(report)
    return msgspec.json.format(msgspec.json.encode(content)).decode()


def as_text(report: Report) -> str:
    lines = []
    for severity, changes in _by_severity(report):
        lines += [click.style(f"{HEADINGS[severity]} ({len(changes):,})", fg=_COLOURS[severity], bold=True)]
        for change in changes:
            subject = click.style(one_line(change.subject), bold=True)
            rests_on = click.style(f"[{change.rests_on}]", dim=True)
            lines.append(f"  {subject} {one_line(change.summary)} {rests_on}")
            lines += [f"    {label:<10} {text}" for label, text in _details(change, one_line, one_line)]
        lines.append("")
    if report.not_compared:
        lines.append(click.style(f"Not compared, so unknown ({len(report.not_compared):,})", bold=True))
        lines += [*(f"  {one_line(node.name)}: {one_line(node.how)}" for node in report.not_compared), ""]
    lines += data_report.as_lines(report.data, one_line) if report.data else []
    return "\n".join([*lines, *map(one_line, report.notes), _verdict(report, one_line)])


def as_markdown(report: Report) -> str:
    """Fit the report in a comment: the worst changes in full, later ones on one line, the rest counted."""
    opening = f"{MARKER}\n### {_verdict(report, _code)}\n"
    closing = "".join(f"\n{_prose(note)}\n" for note in report.notes)
    if report.not_compared:
        nodes = [f"- {_code(node.name)}: {_prose(node.how)}\n" for node in report.not_compared]
        more = _("and {count} more", count=number(len(nodes) - _UNCOMPARED_LISTED))
        items = "".join(nodes[:_UNCOMPARED_LISTED]) + (f"- {more}\n" if nodes[_UNCOMPARED_LISTED:] else "")
        closing = f"\n#### {_('Not compared, so unknown')} ({number(len(nodes))})\n\n{items}{closing}"
    closing = (data_report.as_markdown(report.data, _code, _prose) if report.data else "") + closing
    room = MAX_MARKDOWN_BYTES - len((opening + closing).encode())
    sections = []
    for severity, changes in _by_severity(report):
        items, room = _items_that_fit(changes, room)
        heading = f"{HEADINGS[severity]} ({number(len(changes))})"
        folded = f"\n<details><summary>{heading}</summary>\n\n{items}\n</details>\n"
        sections.append(folded if severity == "safe" else f"\n#### {heading}\n\n{items}")
    return (opening + "".join(sections) + closing).rstrip()


def _items_that_fit(changes: list[Change], room: int) -> tuple[str, int]:
    items = []
    for done, change in enumerate(changes):
        item = f"- {_code(change.subject)} {_prose(change.summary)} ({_GROUNDS[change.rests_on]})\n"
        if room > MAX_MARKDOWN_BYTES // 3:
            item += "".join(f"  - {label}: {text}\n" for label, text in _details(change, _code, _prose))
        if (size := len(item.encode())) > room:
            more = _("and {count} more, which `--format json` lists", count=number(len(changes) - done))
            items.append(f"- {more}\n")
            break
        items.append(item)
        room -= size
    return "".join(items), room


def _by_severity(report: Report) -> Iterator[tuple[Severity, list[Change]]]:
    for severity in WORST_FIRST:
        if changes := [change for change in report.changes if change.severity == severity]:
            yield severity, changes


def _verdict(report: Report, code: _Style) -> str:
    counts = join_list(
        _(_TALLIED[severity], count=number(count)) for severity, count in report.counts.items() if count
    )
    doubts = {node.id for node in report.not_compared} | (report.data.not_compared if report.data else set())
    if counts:
        message = N_("Changes since {base}: {counts}")
    elif report.data and report.data.counts.keys() == {"not_compared"}:
        message = N_("No data could be compared with {base}")
    else:
        message = N_("No changes found since {base}") if doubts else N_("No changes since {base}")
    verdict = _(message, base=code(report.base), counts=counts)
    if not doubts:
        return verdict
    return _("{verdict} ({count} could not be compared)", verdict=verdict, count=number(len(doubts)))


def _details(change: Change, code: _Style, prose: _Style) -> Iterator[tuple[str, str]]:
    def named(node: Affected) -> str:
        return _("{name} ({how})", name=code(node.name), how=prose(node.how)) if node.how else code(node.name)

    below = change.downstream
    if change.before != change.after:
        yield from [(_("Before"), code(change.before)), (_("After"), code(change.after))]
    # The binder's words are too long to share a line.
    is_long = any(len(node.how) > _MAX_SHARED for node in change.breaks) and len(change.breaks) <= _LISTED
    for nodes in [[node] for node in change.breaks] if is_long else [change.breaks]:
        yield from _listed(_("Breaks"), nodes, named, limit=_BREAKS_LISTED)
    yield from _listed(_("Columns"), below.columns, code)
    yield from _listed(_("Models"), change.models_below, named)
    yield from _listed(_("Metrics"), [metric.name for metric in below.metrics], code)
    yield from _listed(_("Tests"), below.tests, code)
    yield from _listed(_("Exposures"), below.exposures, named, limit=_BREAKS_LISTED)
    yield from _listed(_("Owners"), below.owners, code)
    yield from [(_("Data"), VERDICTS[change.data])] if change.data in VERDICTS else []
    yield from ((_("Note"), prose(note)) for note in change.notes)


def _listed(
    label: str, items: list[T], show: Callable[[T], str], limit: int = _LISTED
) -> Iterator[tuple[str, str]]:
    if items:
        yield label, data_report.listed(list(map(show, items)), limit)


def one_line(text: str) -> str:
    """Remove control characters and line breaks, so that a name cannot inject terminal or CI commands."""
    return " ".join(_CONTROL.sub(" ", text).split()).replace("##[", "## [")


def _code(text: str) -> str:
    """Wrap text in a code span, where GitHub makes no markup, links or mentions."""
    text = one_line(text)
    text = text if len(text) <= _MAX_CODE else text[:_MAX_CODE] + "…"
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text or ' '}`"


def _prose(text: str) -> str:
    """Escape a sentence that holds names, by putting each word that is not plain in a code span."""
    return _WORD.sub(lambda word: word[0] if _is_plain(word[0]) else _code(word[0]), one_line(text))


def _is_plain(word: str) -> bool:
    """In an English report, a word that is not ASCII can only be a name."""
    pieces = [word] if current_language().code == "en" else _FOREIGN.split(word)
    return all(map(_PLAIN_WORD.fullmatch, filter(None, pieces)))
