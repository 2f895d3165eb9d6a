import os
import random

import duckdb
import pytest

from tests.lineage.queries import Generator
from tests.lineage.support import traced

QUERIES = int(os.environ.get("SITEGEN_TEST_QUERIES", 150))


@pytest.mark.slow
def test_duckdb_shows_no_dependency_that_the_edges_lack(oracle):
    checked, faults = 0, []
    for seed in range(QUERIES * 3):
        try:
            sql = Generator(random.Random(seed), lambda sql: list(oracle.run(sql))).query()
            result = oracle.run(sql)
        except duckdb.Error:
            continue
        lineage = traced(sql)  # without the answer: its columns must be inferred as well
        if lineage.status != "traced" or list(lineage.columns) != list(result):
            faults.append((seed, sql, lineage.reason, list(lineage.columns), list(result)))
        else:
            faults += [(seed, sql, fault) for fault in oracle.unexplained(sql, lineage, result)]
        checked += 1
        if checked == QUERIES:
            break
    assert checked == QUERIES
    assert not faults, "\n".join(map(str, faults))
