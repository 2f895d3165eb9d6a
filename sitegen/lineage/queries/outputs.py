"""Matching a query's traced columns with the columns of its built relation."""

from collections.abc import Iterator
from dataclasses import dataclass

from sitegen.lineage.request import Request
from sitegen.lineage.resolution.names import column_of
from sitegen.lineage.resolution.scope import NameScope
from sitegen.lineage.resolution.values import OPAQUE, Derivation, Field, Rowset, Value, abridged, computed
from sitegen.phrases import phrase

_NAMES_SHOWN = 3
_ANY_NAME = "\0"


@dataclass(frozen=True)
class Outputs:
    values: dict[str, Value]  # by name, as the relation spells it where that is known
    is_complete: bool
    mismatch: str | None = None
    passes_on: str | None = None  # the one input whose unknown columns it gives unchanged


def match_outputs(result: Rowset, request: Request, scope: NameScope) -> Outputs:
    fields = [field for field in result.fields if not field.rest]
    stored = scope.context.rules.stored
    added = {
        stored(name, quoted=False): _snapshot_column(name, words, fields)
        for name, words in request.added_columns.items()
    }
    if request.own_columns is None:
        values = {field.name: field.value for field in _with_documented(result, scope)} | added
        if not result.rests:
            return Outputs(values, True)
        passed = _passed_on(result)
        # Then every column that the project names is listed, and any other is the input's own.
        is_enough = any(each.node == passed and each.has_used_columns for each in request.inputs)
        return Outputs(values, False, None if is_enough else result.rests[0].why, passed)
    actual = [name for name, _ in request.own_columns]
    matched, extra = _match(fields, actual, is_open=bool(result.rests))
    added = {name.lower(): value for name, value in added.items()}
    values = {}
    for name in actual:
        if value := matched.get(name) or added.get(name.lower()) or column_of(result, name, scope):
            values[name] = value
    missing = [name for name in actual if name not in values]
    values |= {field.name: field.value for field in extra}
    return Outputs(values, not (result.rests and extra), _mismatch(missing, len(extra)))


def _passed_on(result: Rowset) -> str | None:
    if len(result.rests) > 1 or result.rests[0].known:
        return None
    value = result.rests[0].column(_ANY_NAME)
    is_copy = value.derivation is Derivation.COPY and [ref.column for ref in value.inputs] == [_ANY_NAME]
    return next(iter(value.inputs)).node if is_copy else None


def _with_documented(result: Rowset, scope: NameScope) -> Iterator[Field]:
    """Yield the result's columns, with documented ones standing in for the unknown ones."""
    for field in result.fields:
        if field.rest is None:
            yield field
            continue
        for likely in (scope.field(name, field.rest.column(name)) for name in field.rest.likely):
            if likely.key not in field.rest.hidden and likely.key not in result.by_key:
                yield likely


def _snapshot_column(name: str, words: list[str], fields: list[Field]) -> Value:
    """Return a column that a snapshot adds, computed from the columns that its config names."""
    values = [field.value for field in fields if field.name.lower() in words]
    formula = f"snapshot({abridged((value.formula for value in values), ', ')})"
    return computed(name.lower(), [OPAQUE, *values], formula)


def _match(fields: list[Field], actual: list[str], is_open: bool) -> tuple[dict[str, Value], list[Field]]:
    """Match by name, since an incremental table keeps its old order. Generated names match by position."""
    unmatched = dict.fromkeys(actual)
    by_lower = {name.lower(): name for name in actual}
    matched: dict[str, Value] = {}
    extra = []
    for index, field in enumerate(fields):
        name = field.name if field.name in unmatched else by_lower.get(field.name.lower())
        if not field.is_named and not is_open and len(fields) <= len(actual):
            name = actual[index] if actual[index] in unmatched else name
        if name is not None and name in unmatched:
            matched[name] = field.value
            del unmatched[name]
        else:
            extra.append(field)
    return matched, extra


def _mismatch(missing: list[str], extra: int) -> str | None:
    names = ", ".join(missing[:_NAMES_SHOWN])
    if len(missing) > _NAMES_SHOWN:
        names = phrase("and_more", names=names, count=len(missing) - _NAMES_SHOWN)
    if missing and extra:
        return phrase("relation_differs", names=names, count=extra)
    if missing:
        return phrase("relation_has_more", names=names)
    return phrase("relation_has_fewer", count=extra) if extra else None
