"""A metric's definition as a plain sentence. Its parts are noun phrases, which a message can put anywhere."""

from functools import reduce

from msgspec.structs import replace

from sitegen.catalog.metrics.definitions import Definition, Measure, MetricInput, Window
from sitegen.catalog.metrics.formulas import conjunction, span_of, substituted
from sitegen.site.language.messages import N_, Nn_, Np_, Words, _, current_language, ngettext
from sitegen.site.text.formatting import join_sentences

_AGGREGATIONS = {
    "sum": N_("the sum of {value} in {table}"),
    "average": N_("the average of {value} in {table}"),
    "median": N_("the median of {value} in {table}"),
    "min": N_("the lowest {value} in {table}"),
    "max": N_("the highest {value} in {table}"),
    "count": N_("the number of rows in {table} that have a value for {value}"),
    "count_distinct": N_("the number of different values of {value} in {table}"),
    "sum_boolean": N_("the number of rows in {table} for which {value} is true"),
}
_LONGER_PERIODS = {
    "first": N_("A longer period shows its first value."),
    "last": N_("A longer period shows its last value."),
    "average": N_("A longer period shows its average."),
}
_PERIODS = Words(
    {
        "second": Np_("period", "second"),
        "minute": Np_("period", "minute"),
        "hour": Np_("period", "hour"),
        "day": Np_("period", "day"),
        "week": Np_("period", "week"),
        "month": Np_("period", "month"),
        "quarter": Np_("period", "quarter"),
        "year": Np_("period", "year"),
    }
)
_SPANS = {
    "second": Nn_("{count} second", "{count} seconds"),
    "minute": Nn_("{count} minute", "{count} minutes"),
    "hour": Nn_("{count} hour", "{count} hours"),
    "day": Nn_("{count} day", "{count} days"),
    "week": Nn_("{count} week", "{count} weeks"),
    "month": Nn_("{count} month", "{count} months"),
    "quarter": Nn_("{count} quarter", "{count} quarters"),
    "year": Nn_("{count} year", "{count} years"),
}
_ORDINALS = {"1": "st", "2": "nd", "3": "rd"}


def metric_sentence(metric: Definition) -> str:
    """One sentence, and one more for each setting that it does not hold."""
    meaning = _meaning(metric)
    if meaning is None:
        return _("The definition of {metric} is not known.", metric=metric.label)
    whole = (
        N_("{metric} is {meaning}, counting only rows where {condition}.")
        if metric.filters
        else N_("{metric} is {meaning}.")
    )
    sentences = [_(whole, metric=metric.label, meaning=meaning, condition=conjunction(metric.filters))]
    for each in metric.inputs:
        if each.measure and metric.type == "conversion":
            sentences.append(_("Here {name} is {meaning}.", name=each.label, meaning=_measure(each.measure)))
        if each.has_every_period:
            sentences.append(_("Periods with no rows are listed too."))
        if each.fill_nulls_with is not None:
            sentences.append(_("A missing value counts as {value}.", value=each.fill_nulls_with))
    if metric.type == "cumulative" and metric.period_agg in _LONGER_PERIODS:
        sentences.append(_(_LONGER_PERIODS[metric.period_agg]))
    if period := _period(metric.time_granularity):
        sentences.append(_("It is shown by {period} unless another period is asked for.", period=period))
    return join_sentences(dict.fromkeys(sentences))


def _meaning(metric: Definition) -> str | None:
    parts = list(map(_input, metric.inputs))
    match metric.type, parts:
        case "simple", [only]:
            return only
        case "ratio", [top, bottom] if top == metric.inputs[0].label:
            return _("{numerator} divided by {denominator}", numerator=top, denominator=bottom)
        case "ratio", [top, bottom]:
            return _("{numerator}, divided by {denominator}", numerator=top, denominator=bottom)
        case "cumulative", [only]:
            return _accumulation(only, metric)
        case "conversion", [_base, _outcome]:
            return _conversion(metric)
        case "derived", [_first, *_others]:
            return _derivation(metric)
    return None


def _accumulation(value: str, metric: Definition) -> str:
    if metric.window:
        return _("{value}, accumulated over the last {span}", value=value, span=_span(metric.window))
    if period := _period(metric.grain_to_date):
        return _("{value}, accumulated from the start of each {period}", value=value, period=period)
    return _("{value}, accumulated over all time", value=value)


def _derivation(metric: Definition) -> str:
    """An input that is used as it is goes by its label. Any other is explained after the expression."""
    meanings = {(each.alias or each.name).lower(): (each.label, _input(each)) for each in metric.inputs}
    labels = {name: label for name, (label, meaning) in meanings.items() if meaning == label}
    terms = [
        _("{name} is {meaning}", name=name, meaning=meaning)
        for name, (label, meaning) in meanings.items()
        if meaning != label
    ]
    expression = " ".join(substituted(metric.expression, labels).split()) or "…"
    if not terms:
        return expression
    explained = reduce(lambda one, other: _("{one}, and {other}", one=one, other=other), terms)
    return _("{expression}, in which {terms}", expression=expression, terms=explained)


def _conversion(metric: Definition) -> str:
    base, outcome = (_input(replace(each, measure=None)) for each in metric.inputs)
    when = _("within {span}", span=_span(metric.window)) if metric.window else _("at any later time")
    message = (
        N_("the number of {base} followed by {outcome} for the same {entity} {when}")
        if metric.calculation == "conversions"
        else N_("the share of {base} followed by {outcome} for the same {entity} {when}")
    )
    text = _(message, base=base, outcome=outcome, entity=metric.entity, when=when)
    for one, other in metric.constant_properties:
        text = _("{value}, with {one} equal to {other}", value=text, one=one, other=other)
    return text


def _input(given: MetricInput) -> str:
    text = _measure(given.measure) if given.measure else given.label
    if given.filters:
        text = _("{value} where {condition}", value=text, condition=conjunction(given.filters))
    if given.offset:
        text = _("{value} {span} earlier", value=text, span=_span(given.offset))
    if given.offset_to_grain:
        text = _("{value} at the start of the {period}", value=text, period=_period(given.offset_to_grain))
    return text


def _measure(measure: Measure) -> str:
    value = " ".join(measure.expression.split())
    message = _AGGREGATIONS.get(measure.aggregation, N_("the {aggregation} of {value} in {table}"))
    if value == "1" and measure.aggregation in ("sum", "count"):
        message = N_("the number of rows in {table}")
    text = _(
        message,
        value=f"({value})" if " " in value else value,
        table=measure.table,
        aggregation=_percentile(measure) if measure.aggregation == "percentile" else measure.aggregation,
    )
    if not (snapshot := measure.non_additive):
        return text
    if snapshot.groups:
        latest = N_("{value} at each {group}'s latest {time}")
        earliest = N_("{value} at each {group}'s earliest {time}")
    else:
        latest, earliest = N_("{value} at the latest {time}"), N_("{value} at the earliest {time}")
    group = reduce(
        lambda others, last: _("{others} and {last}", others=others, last=last), snapshot.groups or [""]
    )
    return _(
        latest if snapshot.choice == "max" else earliest, value=text, group=group, time=snapshot.dimension
    )


def _percentile(measure: Measure) -> str:
    text = _("percentile")
    if isinstance(measure.percentile, int | float):
        text = _("{nth} percentile", nth=_ordinal(f"{measure.percentile * 100:g}"))
    text = _("discrete {percentile}", percentile=text) if measure.is_discrete else text
    return _("approximate {percentile}", percentile=text) if measure.is_approximate else text


def _ordinal(digits: str) -> str:
    """Only English needs code for its endings. Other languages put theirs in the message."""
    if current_language().code != "en":
        return digits
    return digits + ("th" if digits[-2:-1] == "1" else _ORDINALS.get(digits[-1], "th"))


def _period(name: str) -> str:
    return _PERIODS.get(name, name)  # a project may define its own


def _span(window: Window) -> str:
    return ngettext(*_SPANS[window.unit], window.count) if window.unit in _SPANS else span_of(window)
