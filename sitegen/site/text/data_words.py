"""The figures of `--data` in words, for the Changes page and the terminal."""

from collections.abc import Callable, Iterator

from sitegen.catalog.data_diff.report import DataReport, FailingTest, ModelData, RowFigures
from sitegen.site.language.messages import N_, Words, _, ngettext, number
from sitegen.site.text.formatting import join_list
from sitegen.site.text.status_words import tallied

Style = Callable[[str], str]  # how a name is written

STATUSES = Words(
    {
        "failed": N_("Failing to build"),
        "changed": N_("Changed"),
        "unstable": N_("Unstable"),
        "not_compared": N_("Not compared"),
        "added": N_("New"),
        "same": N_("Identical"),
    }
)
VERDICTS = Words(
    {
        "unstable": N_("The rows that it affects differ between two builds of the same code."),
        "not_compared": N_("The data does not settle this."),
        "incremental_untried": N_("No row differs, but what an incremental run would do was not tried."),
        "branch_untried": N_(
            "No row differs, but a branch that another target, var or run may take was edited too."
        ),
    }
)
_OBSTACLES = Words(
    {
        "base_failed": N_("It fails to build on the base."),
        "both_failed": N_("It builds on neither side."),
        "skipped": N_("Its build was skipped."),
        "refused": N_("It does something that a trial refuses."),
        "missing_input": N_("A table that it reads does not exist."),
        "no_rows": N_("It has no rows on either side."),
        "empty_input": N_("A table that it reads has no rows, so the edit was not put to the test."),
        "no_columns": N_("The two sides have no column in common."),
        "unreadable": N_("Its rows could not be read."),
        "missing_here": N_("It is not built in this target."),
        "missing_there": N_("It is not built in the other target."),
        "behind": N_("It has not been built in this target since a model above it was."),
        "same_relation": N_("Both targets keep it in the same table."),
        "other_code_here": N_("This target holds a build of other code, or of only some rows."),
        "other_code_there": N_(
            "The other target holds a build of other code than the base's, or of only some rows."
        ),
    }
)
_TEST_FAILURES = {
    "warn": (N_("now warns"), N_("is new, and warns")),
    "error": (N_("now cannot run"), N_("is new, and cannot run")),
    "fail": (N_("now fails"), N_("is new, and fails")),
}


def name(column: str) -> str:
    return column or _("(not published)")


def share(value: float) -> str:
    """Never 0% for something, nor 100% for less than all."""
    if 0 < value < 0.0001:
        return "<0.01%"
    if 0.999 < value < 1:
        return ">99.9%"
    return f"{value * 100:,.0f}%" if value >= 1 else f"{round(value * 100, 2):.3g}%"


def sum_change(value: float | None) -> str:
    if not value:
        return "" if value is None else _("same")
    size = share(abs(value))
    if size[0].isdigit():
        return f"{'+' if value > 0 else '-'}{size}"
    return _("up {share}", share=size) if value > 0 else _("down {share}", share=size)


def before_and_after(before: int, after: int) -> str:
    return number(after) if before == after else f"{number(before)} → {number(after)}"


def tally(data: DataReport) -> str:
    counts = (tallied(count, STATUSES[status]) for status, count in data.counts.items())
    return join_list(counts) or _("no model can have changed")


def row_changes(rows: RowFigures) -> str:
    counts = {_("Added"): rows.added, _("Removed"): rows.removed, _("Changed"): rows.changed}
    listed = join_list(tallied(count, word) for word, count in counts.items() if count)
    figures = before_and_after(rows.before, rows.after)
    # Two figures take the plural, even `0 → 1`.
    total = ngettext(
        "{count} row", "{count} rows", max(rows.after, 2 * (rows.before != rows.after)), count=figures
    )
    return f"{total}: {listed}" if listed else total


def remarks(model: ModelData, code: Style) -> Iterator[str]:
    """Whole sentences: all that there is to say of a model beside its figures."""

    def names(columns: list[str]) -> str:
        return join_list(code(name(column)) for column in columns)

    yield from filter(None, [_OBSTACLES.get(model.obstacle), model.error])
    if unstable := names(model.unstable_columns):
        yield _("Left out, as two builds of the same code differ in them: {columns}.", columns=unstable)
    elif model.status == "unstable":
        yield _("Two builds of the same code give other rows.")
    if (rows := model.rows) and model.status == "changed":
        yield (
            _("Rows are matched by {columns}.", columns=names(rows.key))
            if rows.key
            else _("It has no key, so a changed row counts as one removed and one added.")
        )
        if rows.repeated_keys:
            yield ngettext(
                "Rows that share a key ({count} value) are only added or removed.",
                "Rows that share a key ({count} values) are only added or removed.",
                rows.repeated_keys,
            )
    if model.rows and model.rows.noise:
        yield ngettext(
            "Floating-point noise in {count} row is not counted.",
            "Floating-point noise in {count} rows is not counted.",
            model.rows.noise,
        )
    if model.added_columns:
        yield _("New columns: {columns}.", columns=names(model.added_columns))
    if model.removed_columns:
        yield _("Removed columns: {columns}.", columns=names(model.removed_columns))
    if model.renamed_columns:
        renames = (f"{code(name(old))} → {code(name(new))}" for old, new in model.renamed_columns)
        yield _("Compared across a rename: {columns}.", columns=join_list(renames))


def is_worth_telling(model: ModelData) -> bool:
    """Otherwise its name is enough."""
    return model.status != "same" or bool(model.columns) or any(remarks(model, str))


def test_failure(test: FailingTest) -> str:
    """It follows the test's name."""
    outcome = _(_TEST_FAILURES.get(test.status, _TEST_FAILURES["fail"])[test.is_new])
    if not test.failures:
        return outcome
    return ngettext(
        "{outcome} ({count} failure)", "{outcome} ({count} failures)", test.failures, outcome=outcome
    )


def method(data: DataReport, code: Style) -> Iterator[str]:
    """Whole sentences on how the figures were had."""
    if data.against:
        yield _("This target's relations were compared with those of {target}.", target=code(data.against))
    elif data.models:
        yield _("Both sides were built on copies of the database.")
    if data.skipped:
        yield ngettext(
            "Lineage shows that {count} other model below cannot have changed.",
            "Lineage shows that {count} other models below cannot have changed.",
            data.skipped,
        )
    if data.unverified:
        yield ngettext(
            "Taken as up to date, with no record of the build: {count} relation.",
            "Taken as up to date, with no record of the build: {count} relations.",
            data.unverified,
        )
    if data.failed_hooks:
        yield ngettext(
            "{count} hook of the project failed.", "{count} hooks of the project failed.", data.failed_hooks
        )
