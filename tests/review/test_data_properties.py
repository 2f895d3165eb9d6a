"""`--data` agrees with a plain comparison of the rows in Python, on random tables."""

import json
import math
import os
import random
from collections import Counter
from datetime import date
from decimal import Decimal

import pytest

from tests.gitsupport import commit
from tests.warehouses.conftest import postgres, postgres_port  # noqa: F401

pytestmark = pytest.mark.slow

TABLES = int(os.environ.get("SITEGEN_TEST_TABLES", "40"))
NOISE = 1 + 2e-15
POOLS = {
    "integer": [0, 1, -7, 2**31 - 1],
    "decimal(20, 4)": [Decimal(0), Decimal("1.0001"), Decimal("1.0002"), Decimal("-1e15")],
    "double precision": [0.0, 0.1, 0.1000001, 1.0, -1.0, 1e9, 1e9 + 1, math.nan, math.inf, -math.inf],
    "text": ["", " ", "a", "A", "a ", "NULL", "주문", "it's"],
    "boolean": [True, False],
    "date": [date(2027, 1, 1), date(1, 1, 1)],
    "text[]": [(), (None,), ("NULL",), ("a", "b"), ("a, b",), ("a,b",), ("b", "a")],
    "interval": ["1 month", "30 days"],
}


def literal(value, kind):
    if isinstance(value, tuple):
        return f"cast(array[{', '.join(literal(each, 'text') for each in value)}] as {kind})"
    text = "null" if value is None else "'" + str(value).replace("'", "''") + "'"
    return f"cast({text} as {kind})"


def random_case(dice):
    kinds = ["integer", *dice.choices([*POOLS, "double precision"], k=dice.randint(1, 4))]
    has_key, repeats = dice.random() < 0.6, dice.random() < 0.5

    def value(kind):
        return dice.choice([None, *POOLS[kind]])

    def row(number):
        return [dice.choice([None, *range(6)]) if repeats else number, *map(value, kinds[1:])]

    old = [row(number) for number in range(dice.randint(1, 14))]
    old += dice.sample(old, k=1) * dice.randint(0, 2) * repeats
    new, rate = [], dice.choice([0, 0, 0.1, 0.3])
    for each in (list(each) for each in old if dice.random() >= rate / 2):
        for place, kind in list(enumerate(kinds))[1:]:
            if dice.random() < rate:
                each[place] = value(kind)
            elif isinstance(each[place], float) and dice.random() < 0.5:
                each[place] *= dice.choice([NOISE, 1 / NOISE])
        new.append(each)
    new += [row(100 + number) for number in range(3) if dice.random() < rate or not new]
    dice.shuffle(new)
    return kinds, has_key, old, new


def plain(value):
    return f"{value:.10e}" if isinstance(value, float) else value


def expected(has_key, old, new):
    old, new = ([tuple(map(plain, row)) for row in side] for side in (old, new))
    counts = [Counter(row[0] for row in side) for side in (old, new)]
    loose = {key for side in counts for key in side if side[key] > 1 or not has_key}
    olds, news = ({row[0]: row for row in side if row[0] not in loose} for side in (old, new))
    rest = [[row for row in side if row[0] in loose] for side in (old, new)]
    pairs = [(olds[key], news[key]) for key in olds.keys() & news.keys()]
    before, after = map(Counter, rest)
    rows = {
        "added": len(news) - len(pairs) + (after - before).total(),
        "removed": len(olds) - len(pairs) + (before - after).total(),
        "changed": sum(a != b for a, b in pairs),
    }
    columns = {}
    for place in range(len(old[0])):
        before, after = (Counter(row[place] for row in side) for side in rest)
        changed = sum(a[place] != b[place] for a, b in pairs)
        changed += min((before - after).total(), (after - before).total())
        columns[f"c{place}"] = (changed, *(sum(row[place] is None for row in side) for side in (old, new)))
    return rows, {name: found for name, found in columns.items() if found[0] or found[1] != found[2]}


def finite_sum(rows, place):
    return math.fsum(row[place] for row in rows if row[place] is not None and math.isfinite(row[place]))


def models(cases, side):
    files = {}
    for name, (kinds, has_key, *sides) in cases.items():
        rows = ",\n".join(f"({', '.join(map(literal, row, kinds))})" for row in sides[side])
        config = f"materialized='{'table' if len(kinds) % 2 else 'view'}'" + ", unique_key='c0'" * has_key
        names = ", ".join(f"c{place}" for place in range(len(kinds)))
        files[f"models/{name}.sql"] = (
            f"{{{{ config({config}) }}}}\nselect * from (values {rows}) as t{side}({names})"
        )
    return files


def random_cases(seed):
    dice = random.Random(seed)
    return {f"m{number}": random_case(dice) for number in range(TABLES)}


def check(cases, report):
    found = {model["name"]: model for model in report["data"]["models"]}
    assert found.keys() == cases.keys()
    assert {model["status"] for model in found.values()} == {"same", "changed"}
    for name, (_, has_key, old, new) in cases.items():
        model, (rows, columns) = found[name], expected(has_key, old, new)
        assert model["status"] == ("changed" if any(rows.values()) else "same"), cases[name]
        assert {key: model["rows"][key] for key in rows} == rows, cases[name]
        figures = {c["name"]: (c["changed"], c["nulls_before"], c["nulls_after"]) for c in model["columns"]}
        assert {k: v for k, v in figures.items() if v[0] or v[1] != v[2]} == columns, cases[name]
        for column in (each for each in model["columns"] if each["sum_change"]):
            before, after = (finite_sum(side, int(column["name"][1:])) for side in (old, new))
            if abs(before) > 0.01:  # or it is the noise left by what cancelled
                assert column["sum_change"] == pytest.approx(
                    (after - before) / abs(before), rel=1e-3, abs=1e-6
                )
    cleared = {change["name"] for change in report["changes"] if change["severity"] == "same"}
    assert all(found[name]["rows"]["added"] == found[name]["rows"]["removed"] for name in cleared)


def test_noise_is_told_from_changes_wherever_the_values_lie(project):
    """Floats are first compared in steps. These straddle the edge of one, or differ within one."""
    edges = [math.expm1((10**7 * n + 0.5) * 1e-7) for n in (1, 2, 3)]
    old = [[0, each * (1 - 1e-13)] for each in (*edges, 5.0)]
    new = [[0, each * (1 + 1e-13)] for each in (*edges, 5.0)]
    kinds = ["integer", "double precision"]
    cases = {
        "noise": (kinds, False, old, new),
        "and_a_change": (kinds, False, [*old, [1, 7.0]], [*new, [1, 8.0]]),
        "and_repeats": (kinds, False, [*old, *old, [1, 7.0]], [*new, *old, [1, 8.0]]),
        "within_a_step": (kinds, False, [*old, [1, 7.0]], [*new, [1, 7.000000001]]),
    }
    commit(project.write(models(cases, 0)).root)
    done = project.write(models(cases, 1)).run("docs", "diff", "--base", "main", "--data", "--format", "json")
    report = json.loads(done.stdout)
    check(cases, report)
    assert [model["rows"]["noise"] for model in report["data"]["models"]] == [4] * 4


def test_a_change_is_found_in_any_column_of_a_wide_table(project):
    old, new = [[1] * 450, [2] * 450], [[1] * 449 + [None], [2] * 230 + [3] + [2] * 219]
    cases = {"keyed": (["integer"] * 450, True, old, new), "same": (["integer"] * 450, True, old, old[::-1])}
    commit(project.write(models(cases, 0)).root)
    done = project.write(models(cases, 1)).run("docs", "diff", "--base", "main", "--data", "--format", "json")
    check(cases, json.loads(done.stdout))


def test_two_trials_agree_with_python(project):
    cases = random_cases(1)
    commit(project.write(models(cases, 0)).root)
    project.write(models(cases, 1))
    done = project.run("docs", "diff", "--base", "main", "--data", "--samples", "--format", "json")
    check(cases, json.loads(done.stdout))


def test_two_targets_on_postgresql_agree_with_python(postgres):  # noqa: F811
    cases = random_cases(2)
    outputs = {"prod": postgres.target, "ci": postgres.target | {"schema": f"{postgres.schema}_ci"}}
    postgres.write({"profiles.yml": json.dumps({"shop": {"target": "ci", "outputs": outputs}})})
    postgres.write(models(cases, 0)).run("run", "--target", "prod")
    postgres.write(models(cases, 1)).run("run")
    done = postgres.run("docs", "diff", "--against", "prod", "--samples", "--format", "json")
    check(cases, json.loads(done.stdout))
