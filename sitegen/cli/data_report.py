"""The data's part of a comparison's report, as text and as Markdown."""

from collections.abc import Iterator

import click

from sitegen.catalog.data_diff.report import ColumnFigures, DataReport, ModelData
from sitegen.manifest.row_diff import RowSample
from sitegen.site.language.messages import _, ngettext, number
from sitegen.site.text import data_words as words
from sitegen.site.text.data_words import Style
from sitegen.site.text.formatting import join_list, join_sentences
from sitegen.site.text.review_words import HEADINGS

_COLOURS = {"failed": "red", "changed": "yellow", "unstable": "magenta", "not_compared": "magenta"}
_COLUMNS_LISTED = 12
_NAMES_LISTED = 30
_CAUSES_LISTED = 4
_MARKDOWN_BYTES = 25_000
_SIGNS = {"added": "+", "removed": "-", "changed": "~"}


def as_lines(data: DataReport, plain: Style) -> list[str]:
    """`plain` makes a name safe for a terminal."""
    lines = [click.style(f"Data: {words.tally(data)}", bold=True)]
    for model in _worth_telling(data):
        status = click.style(words.STATUSES[model.status].lower(), fg=_COLOURS.get(model.status, "green"))
        rows = f", {words.row_changes(model.rows)}" if model.rows else ""
        lines.append(f"  {click.style(plain(model.name), bold=True)} {status}{rows}")
        lines += [
            f"    {label:<10} {text}" for label, text in _details(model, plain, plain, with_columns=True)
        ]
    lines += [f"  {line}" for line in _the_rest(data, plain)]
    return [*lines, ""]


def as_markdown(data: DataReport, code: Style, prose: Style) -> str:
    """`code` and `prose` make a name, and a sentence that may hold names, safe for a comment."""
    models, room = list[str](), _MARKDOWN_BYTES
    told = _worth_telling(data)
    for model in told:
        if (room := room - len((text := _model_as_markdown(model, code, prose)).encode())) < 0:
            left = number(len(told) - len(models))
            models.append(_("And {count} more, which `--format json` lists.", count=left) + "\n")
            break
        models.append(text)
    rest = "".join(f"- {line}\n" for line in _the_rest(data, code))
    return "\n".join(
        [
            f"\n#### {_('Data')}: {words.tally(data)}\n",
            *models,
            *filter(None, ["---\n" * bool(models and rest), rest]),
        ]
    )


def _model_as_markdown(model: ModelData, code: Style, prose: Style) -> str:
    rows = [words.row_changes(model.rows)] if model.rows else []
    parts = [f"**{code(model.name)}** {join_list([words.STATUSES[model.status].lower(), *rows])}\n"]
    if model.columns:
        table = [
            (_("Column"), _("Changed"), _("Sum"), _("Nulls"), _("Type")),
            (":--", "--:", "--:", "--:", ":--"),
        ]
        table += [
            (
                code(words.name(each.name)),
                f"{'≥ ' * each.is_least}{number(each.changed)} ({words.share(each.share)})"
                if each.changed
                else "",
                words.sum_change(each.sum_change),
                words.before_and_after(each.nulls_before, each.nulls_after),
                f"{code(each.type_before)} → {code(each.type_after)}" if each.type_after else "",
            )
            for each in model.columns[:_COLUMNS_LISTED]
        ]
        width = 4 + any(each.type_after for each in model.columns)
        cells = ([cell.replace("|", "\\|") for cell in row[:width]] for row in table)
        parts.append("".join(f"| {' | '.join(row)} |\n" for row in cells))
    parts.append("".join(f"- {label}: {text}\n" for label, text in _details(model, code, prose, False)))
    return "\n".join(filter(None, parts))


def _worth_telling(data: DataReport) -> list[ModelData]:
    return list(filter(words.is_worth_telling, data.models))


def _details(model: ModelData, code: Style, prose: Style, with_columns: bool) -> Iterator[tuple[str, str]]:
    for column in model.columns[:_COLUMNS_LISTED] if with_columns else ():
        yield "Column", f"{code(words.name(column.name))}: {_column_changes(column, code)}"
    if len(model.columns) > _COLUMNS_LISTED:
        yield _("Column"), _("and {count} more", count=number(len(model.columns) - _COLUMNS_LISTED))
    if model.causes:
        causes = [f"{code(cause.subject)} {prose(cause.summary)}" for cause in model.causes]
        yield _("Because"), listed(causes, _CAUSES_LISTED, "; ", model.more_causes)
    yield from ((_("Sample"), f"{_SIGNS[row.change]} {code(_sample(row))}") for row in model.samples)
    if remarks := join_sentences(words.remarks(model, code)):
        yield _("Note"), remarks


def _column_changes(column: ColumnFigures, code: Style) -> str:
    """For the terminal. Markdown has a table."""
    changed = f"{'at least ' * column.is_least}{column.changed:,} changed ({words.share(column.share)})"
    parts = [changed] if column.changed else []
    if column.sum_change is not None:
        parts.append(f"sum {words.sum_change(column.sum_change)}")
    if column.nulls_before != column.nulls_after:
        parts.append(f"nulls {words.before_and_after(column.nulls_before, column.nulls_after)}")
    if column.type_after:
        parts.append(f"type {code(column.type_before)} → {code(column.type_after)}")
    return ", ".join(parts)


def _sample(row: RowSample) -> str:
    cells = []
    for name in row.before | row.after:
        values = dict.fromkeys(side[name] for side in (row.before, row.after) if name in side)
        cells.append(f"{name}: {' → '.join('null' if value is None else value for value in values)}")
    return ", ".join(cells)


def _the_rest(data: DataReport, code: Style) -> Iterator[str]:
    told = set() if data.is_all_the_same else {model.id for model in _worth_telling(data)}
    if same := [code(model.name) for model in data.models if model.status == "same" and model.id not in told]:
        label = HEADINGS["same"] if data.is_all_the_same else words.STATUSES["same"]
        yield f"{label}: {listed(same, _NAMES_LISTED)}"
    for test in data.failing_tests[:_NAMES_LISTED]:
        yield _("The test {name} {outcome}.", name=code(test.name), outcome=words.test_failure(test))
    if len(data.failing_tests) > _NAMES_LISTED:
        yield ngettext(
            "And {count} more test.", "And {count} more tests.", len(data.failing_tests) - _NAMES_LISTED
        )
    if method := join_sentences(words.method(data, code)):
        yield method


def listed(items: list[str], limit: int, separator: str = "", more: int = 0) -> str:
    """`more` counts the items that are not given."""
    first = separator.join(items[:limit]) if separator else join_list(items[:limit])
    if len(items) <= limit and not more:
        return first
    return _("{items} and {count} more", items=first, count=number(len(items[limit:]) + more))
