"""The words of phrases about builds, tests and freshness checks."""

from sitegen.site.language.messages import N_, Np_

PROBLEMS = {
    "build_error": N_("Build failed"),
    "hook_error": N_("Hook {name} failed"),
    "freshness_error": N_("Freshness check errored"),
    "freshness_fail": N_("Source is stale"),
    "freshness_warn": N_("Source is going stale"),
    "hidden_test_trouble": N_("A test did not pass"),
    "test_error": N_("Test {test} errored"),
    "test_fail": N_("Test {test} fails"),
    "test_warn": N_("Test {test} warns"),
    "unit_test_error": N_("Unit test {test} errored"),
    "unit_test_fail": N_("Unit test {test} fails"),
    "unit_test_warn": N_("Unit test {test} warns"),
    "test_on_column": N_("{kind} on {column}"),
    "test_of": "{test} ({names})",
}
ERRORS = {
    "no_such_table": N_("The SQL names a table or function that does not exist."),
    "environment_unset": N_("An environment variable that it needs is not set."),
    "variable_unset": N_("A variable that it needs is not set."),
    "conversion_failed": N_("A value could not be converted to its type."),
    "constraint_broken": N_("A row broke a constraint."),
    "contract_broken": N_("The model's columns do not match its contract."),
    "division_by_zero": N_("A number was divided by zero."),
    "out_of_range": N_("A value was out of range."),
    "no_permission": N_("The warehouse refused permission."),
    "read_only": N_("It needs to write, and the connection only reads."),
    "syntax_error": N_("The SQL has a syntax error."),
    "no_such_column": N_("The SQL names a column that does not exist."),
    "no_such_column_named": N_("The SQL names a column that does not exist: {name}."),
    "does_not_bind": N_("The SQL does not fit the columns or types that it reads."),
    "out_of_memory": N_("The warehouse ran out of memory."),
    "cancelled": N_("The query was cancelled or timed out."),
    "file_error": N_("A file could not be read or written."),
    "connection_failed": N_("The connection to the warehouse failed."),
    "jinja_error": N_("The Jinja could not be rendered."),
    "unreadable": N_("It could not be fully read, so it was not run."),
    "other_error": N_("The error's text is in the run's log."),
    "source_missing": N_("The warehouse has no such table."),
}
# Why a result is in doubt or absent, by `Reason` and kind of result. The first also stands for other passes.
DOUBTS: dict[str, dict[str, str]] = {
    "edited": {
        "test": N_("It passed before {subject} was last edited."),
        "build": N_("It was built before {subject} was last edited."),
        "freshness": N_("It was fresh before {subject} was last edited."),
        "trouble": N_("It has not run since {subject} was last edited."),
    },
    "other_sql": {
        "test": N_(
            "It passed with other SQL than it has now. A variable or a setting that it reads has changed."
        ),
        "build": N_(
            "It was built with other SQL than it has now. A variable or a setting that it reads has changed."
        ),
        "freshness": N_(
            "It was fresh with other SQL than it has now. A variable or a setting that it reads has changed."
        ),
        "trouble": N_("A variable or a setting that it reads has changed since."),
    },
    "unverified": {
        "test": N_("It passed, but nothing shows that it ran the SQL that it has now."),
        "build": N_("It was built, but nothing shows that it ran the SQL that it has now."),
        "freshness": N_("It was fresh, but nothing shows that it ran the SQL that it has now."),
    },
    "empty": {
        "test": N_("It passed on no rows, under --empty."),
        "build": N_("It was built on no rows, under --empty."),
        "trouble": N_("That was under --empty."),
    },
    "sample": {
        "test": N_("It passed on a sample of the rows."),
        "build": N_("It was built on a sample of the rows."),
        "trouble": N_("That was on a sample of the rows."),
    },
    "window": {"build": N_("Only one window of its batches was built.")},
    "deferred": {
        "test": N_("It passed on another environment's rows, under --defer."),
        "build": N_("It was built on another environment's rows, under --defer."),
        "trouble": N_("That was under --defer."),
    },
    "inherited": {
        "test": N_("It passed, but reads rows that were built under --empty or --sample."),
        "build": N_("It was built, but reads rows that were built under --empty or --sample."),
        "trouble": N_("It reads rows that were built under --empty or --sample."),
    },
    "damaged": {
        "test": N_("It passed, but the record of a run since then is damaged."),
        "build": N_("It was built, but the record of a run since then is damaged."),
        "freshness": N_("It was fresh, but the record of a run since then is damaged."),
    },
    "missing": {
        "test": N_("It passed, but {subject} is no longer in the warehouse."),
        "build": N_("It was built, but {subject} is no longer in the warehouse."),
        "freshness": N_("It was fresh, but {subject} is no longer in the warehouse."),
    },
    "behind": {"build": N_("It was built before {subject} was last rebuilt.")},
    "rebuilt": {
        "test": N_("It passed before {subject} was rebuilt."),
        "freshness": N_("It was fresh before {subject} was rebuilt."),
        "trouble": N_("It has not run since {subject} was rebuilt."),
    },
    "rows_changed": {
        "test": N_("It passed, but the rows of {subject} have changed since."),
        "build": N_("It was built, but its rows have changed since."),
    },
    "columns_changed": {
        "test": N_("It passed, but {subject} has lost a column since."),
        "build": N_("It was built, but {subject} has lost a column since."),
    },
    "replaced": {"build": N_("It was built, but another model has since been built under the same name.")},
    "failed_in_trial": {
        "test": N_("It passed, but not in a later trial, on a copy of the database."),
        "freshness": N_("It was fresh, but not in a later trial, on a copy of the database."),
    },
    "aged": {
        "freshness": N_("The newest row that was seen has since grown too old. Newer ones may have arrived.")
    },
    "reused": {"build": N_("dbt found it up to date, and did not build it again.")},
    "overwritten": {"none": N_("A later dbt command replaced run_results.json, which has no result for it.")},
    "not_checked": {
        "none": N_("dbt left it out of sources.json: it was not selected, or could not be checked.")
    },
}
# What `{subject}` is, where it is not a node's name.
SUBJECTS = {
    "itself": Np_("subject", "it"),
    "itself_or_tested": Np_("subject", "it, or what it tests,"),
    "an_input": Np_("subject", "something that it reads"),
}
