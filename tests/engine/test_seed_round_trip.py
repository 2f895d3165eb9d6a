"""Random tables, written by Python's `csv`, come back whole."""

import csv
import io
import random

import pytest

from tests.support import PROJECT_FILE

PIECES = [*"ab,;|\t\"'\\# $%한語\r\n", "\r\n", '""', "''", ' "', '" ', "\x1f", "\u2028", "😀", "7"]


def text(chance):
    return "".join(chance.choices(PIECES, k=chance.randrange(5)))


def written(chance, row, delimiter):
    line = io.StringIO()
    csv.writer(line, delimiter=delimiter, quoting=chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])).writerow(
        row
    )
    return line.getvalue().removesuffix("\r\n") + chance.choice(["\n", "\r\n", "\r"])


@pytest.mark.parametrize("delimiter", [",", "\t"])
@pytest.mark.slow
def test_random_tables(project, delimiter):
    chance, tables = random.Random(delimiter), {}
    for number in range(25):
        width = chance.randint(2, 5)
        header = [f"n{place}{text(chance)}" for place in range(width)]
        # The row of words keeps every column text.
        rows = [["word"] * width, *([text(chance) for _ in header] for _ in range(chance.randrange(30)))]
        chance.shuffle(rows)
        tables[f"t{number}"] = header, rows
        content = "".join(written(chance, row, delimiter) for row in [header, *rows])
        project.write({f"seeds/t{number}.csv": content.encode(chance.choice(["utf-8", "utf-8-sig"]))})
    project.write({"dbt_project.yml": PROJECT_FILE + f'seeds: {{+delimiter: "{delimiter}"}}'}).run("seed")
    for name, (header, rows) in tables.items():
        assert [column[0] for column in project.rows(f"describe {name}")] == header
        assert project.rows(f"from {name}") == [tuple(cell or None for cell in row) for row in rows]


def test_a_very_long_value_and_an_empty_line_in_one_column(project):
    project.write({"seeds/s.csv": f'shape\n"{"語," * 1_000_000}"\n\nb\n'}).run("seed")
    assert project.rows("select length(shape) from s") == [(2_000_000,), (None,), (1,)]
