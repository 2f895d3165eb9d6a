"""Timelines and charts of a node's past, as inline SVG.

They are written here and not in templates, since a large site has thousands. They hold no text of a user's.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache

from markupsafe import Markup, escape

from sitegen.catalog.past.entries import Chart, PastStatus, Timeline
from sitegen.site.language.messages import N_, Words, _, cached_by_language, ngettext, number
from sitegen.site.text.formatting import day_text, duration, join_list, time_text

# A cell's height tells its status without colour.
_HEIGHTS: dict[PastStatus, int] = {"error": 16, "fail": 16, "warn": 11, "pass": 6, "skipped": 2, "partial": 2}
_TESTED = Words(
    {
        "error": N_("Errored"),
        "fail": N_("Failed"),
        "warn": N_("Warned"),
        "pass": N_("Passed"),
        "skipped": N_("Skipped"),
        "partial": N_("Ran on part of the rows"),
    }
)
_WORDS = {
    "test": _TESTED,
    "build": _TESTED | {"pass": N_("Built")},
    "freshness": _TESTED | {"pass": N_("Fresh"), "warn": N_("Going stale"), "fail": N_("Stale")},
}
_LIMITS = {"warn": N_("Going stale after {duration}"), "fail": N_("Stale after {duration}")}
_COMPACT_WIDTH, _COMPACT_CELL, _MOST_CELLS_WITH_GAPS = 120, 6, 40
_TOP, _PLOT, _LEFT_TO_RIGHT = 18, 64, 1000  # a chart's plot: in pixels, but for the last
_MEASURES: dict[str, tuple[str, Callable[[float], str]]] = {
    "rows": (N_("Rows"), lambda value: number(int(value))),
    "seconds": (N_("Time to build"), duration),
    "age": (N_("Age of the newest row"), duration),
}


@cached_by_language
def strip(timeline: Timeline | None, kind: str = "test", wide: bool = False) -> Markup:
    """A cell for each result, oldest first. One result alone is no history, and gives nothing."""
    if timeline is None or timeline.results < 2:
        return Markup()
    words, spans = _WORDS.get(kind, _TESTED), timeline.spans
    first, last = spans[0].first_at, spans[-1].last_at
    paths, cells = [], 0
    for span in spans:
        height, when = _HEIGHTS[span.status], _period(span.first_at, span.last_at, last - first)
        paths.append(
            f'<path class="was-{span.status}" d="M{cells} {16 - height / 2:g}h{span.cells}" '
            f'stroke-width="{height}"><title>{escape(join_list([words[span.status], when]))}</title></path>'
        )
        cells += span.cells
    label = ngettext(
        "{count} result, {period}: {troubled}. The latest: {status}.",
        "{count} results, {period}: {troubled}. The latest: {status}.",
        timeline.results,
        period=_period(first, last, last - first),
        troubled=_("{count} in trouble", count=timeline.troubled)
        if timeline.troubled
        else _("none in trouble"),
        status=words[spans[-1].status].lower(),
    )
    gap = min(0.25, cells / 150) if wide else 0.25 * (cells <= _MOST_CELLS_WITH_GAPS)
    width = "100%" if wide else min(_COMPACT_WIDTH, cells * _COMPACT_CELL)
    svg = (
        f'<svg class="strip" role="img" aria-label="{escape(label)}" width="{width}" '
        f'height="{40 if wide else 16}" viewBox="0 0 {cells} 16" preserveAspectRatio="none" '
        f'stroke-dasharray="{1 - gap:.2f} {gap:.2f}">{"".join(paths)}</svg>'
    )
    return Markup(
        f'{svg}<svg class="axis" aria-hidden="true">{_dates(first, last, 14)}</svg>' if wide else svg
    )


def line_chart(chart: Chart, measure: str, limits: Iterable[tuple[str, float | None]] = ()) -> Markup:
    """Values over time, from zero up. `limits` are statuses with their thresholds, drawn where they fit."""
    title, worded = _MEASURES[measure]
    values, first, last = chart.values, chart.times[0], chart.times[-1]
    lowest, highest = min(values), max(values)
    if lowest < 0:  # the age of a row from the future
        values = [max(value, 0) for value in values]
    near = [(status, at) for status, at in limits if at and at <= 4 * highest]
    top = max([highest, 0, *(at for status, at in near)])
    scale, bottom = _PLOT / (top or 1), _TOP + _PLOT
    heights = tuple([int(value * scale + 0.5) for value in values])
    label = _(
        "{measure}, {period}: between {lowest} and {highest}. The latest: {latest}.",
        measure=_(title),
        period=_period(first, last, last - first),
        lowest=worded(lowest),
        highest=worded(highest),
        latest=worded(values[-1]),
    )
    rules = "".join(
        f'<line class="limit is-{status}" x2="100%" y1="{bottom - at * scale:.0f}" '
        f'y2="{bottom - at * scale:.0f}">'
        f"<title>{escape(_(_LIMITS[status], duration=worded(at)))}</title></line>"
        for status, at in near
    )
    return Markup(
        f'<svg class="chart" role="img" height="{bottom + 20}"><title>{escape(label)}</title>'
        f'<text y="{_TOP - 6}">{escape(worded(top))}</text><line x2="100%" y1="{_TOP}" y2="{_TOP}"/>'
        f'<line x2="100%" y1="{bottom}" y2="{bottom}"/>{rules}'
        f'<svg y="{_TOP}" height="{_PLOT}" viewBox="0 -{_PLOT} {_LEFT_TO_RIGHT} {_PLOT}" '
        f'preserveAspectRatio="none"><polyline points="{_points(tuple(chart.times)) % heights}"/></svg>'
        f'<text y="{bottom - 4}">0</text>'
        f'<circle cx="100%" cy="{bottom - heights[-1]}" r="3"/>{_dates(first, last, bottom + 16)}</svg>'
    )


@lru_cache(maxsize=64)  # most charts have the same times
def _points(times: tuple[int, ...]) -> str:
    """A pattern to fill with heights. Points are spread evenly if a clock was set back."""
    is_in_order = times[0] < times[-1] and list(times) == sorted(times)
    places = times if is_in_order else range(len(times))
    return " ".join(f"{(at - places[0]) * _LEFT_TO_RIGHT // (places[-1] - places[0])},-%d" for at in places)


@cached_by_language
def _dates(first: float, last: float, y: int) -> str:
    start, end = _date(first, last - first), _date(last, last - first)
    return f'<text y="{y}">{start}</text><text x="100%" y="{y}" text-anchor="end">{end}</text>'


@cached_by_language
def _period(first: float, last: float, whole: float) -> str:
    start, end = _date(first, whole), _date(last, whole)
    return start if start == end else _("{first} to {last}", first=start, last=end)


def _date(at: float, whole: float) -> str:
    """With the time of day where the `whole` drawing is of a few days."""
    return day_text(at) if whole > 3 * 86400 else time_text(at)
