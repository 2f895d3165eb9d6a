"""A review's report in English."""

from typing import TypeVar, cast

from msgspec import Struct
from msgspec.structs import asdict, replace

from sitegen.catalog.diff.report import Severity
from sitegen.catalog.phrases import Phrase
from sitegen.site.text.phrase_words import said

T = TypeVar("T")

HEADINGS: dict[Severity, str] = {
    "breaking": "Breaking",
    "values": "Changing values",
    "unknown": "Effect unknown",
    "same": "Same data today",
    "safe": "Safe",
}
WORDS = {
    # These follow the name of a node or column.
    "added": "was added",
    "branch_changed": "has changed a branch that another target, var or run may take",
    "build_failed": "failed to build",
    "contract_lacks_it": "has a contract that lacks it",
    "data_changed": "holds other data",
    "description_lost": "lost its description",
    "does_not_compile": "does not compile",
    "fails_to_build": "fails to build",
    "fault_config": "does not parse: its config is not valid",
    "fault_environment": "does not parse: an environment variable is not set",
    "fault_other_project": "reads a model of another project",
    "fault_outside": "is no longer part of this project or its packages",
    "fault_template": "does not parse: its Jinja has an error",
    "fault_unsupported": "uses a feature that sitegen does not support",
    "fault_variable": "does not parse: a variable is not set",
    "file_changed": "reads a file that has changed",
    "filter_changed": "filters its rows differently",
    "filter_column": "filters on {column}",
    "filter_withheld": "filters on a column of {name}",
    "formula_changed": "has a new formula",
    "freshness_lost": "lost its freshness check",
    "freshness_weakened": "may now be older before its freshness check says so",
    "group_changed": "groups its rows differently",
    "group_column": "groups by {column}",
    "group_withheld": "groups by a column of {name}",
    "hidden_ref_missing": "refers to a node, which does not exist",
    "hidden_settings_changed": "has changed its settings",
    "hook_settings_changed": "has changed a var or setting of its hooks",
    "hooks_changed": "has changed its on-run-start or on-run-end",
    "is_untraced": "is not fully traced",
    "join_changed": "joins differently",
    "join_column": "joins on {column}",
    "join_withheld": "joins on a column of {name}",
    "joins_by_name": "joins on it by name",
    "may_fail": "may fail",
    "may_fail_because": "may fail: {cause}",
    "named_in_setting": "names it in its {setting}",
    "names_without_ref": "names it without ref",
    "new_code": "has new code",
    "no_such_setting": "would fail: there is no {value} for its {setting}",
    "order_changed": "gives its rows in another order, on which a model below may depend",
    "overrides_changed": "has changed how its tables are built, in {names}",
    "pii_held": "now holds personal data from {origins}",
    "pii_read": "now reads personal data from {origins}",
    "pii_unmarked": "is no longer marked as personal data",
    "private_unknown_function": "calls a function that is new to the project and unknown to the dialect",
    "reads_by_name": "reads it by name",
    "reads_column": "names {column}",
    "reads_withheld": "names a column of {name}",
    "recased": "changed case, so quoted references to it must change too",
    "redefined": "has a new definition",
    "ref_missing": "refers to {name}, which does not exist",
    "relation_moved": "is no longer built under its old name",
    "rematerialized": "is materialized as {after}, no longer as {before}",
    "removed": "was removed",
    "renamed": "was renamed",
    "renamed_from": "was renamed from {name}",
    "renamed_to": "was renamed to {name}",
    "retyped": "was retyped",
    "retyped_from": "was retyped from {before} to {after}",
    "rows_changed": "reads other tables, or combines their rows differently",
    "schema_changed": "has another schema or database, unless only the target differs",
    "seed_changed": "has different rows",
    "semantic_part_missing": "names a measure, metric, dimension or entity that was not found",
    "setting_names_no_column": "would fail: its {setting} names {name}, which is not one of its columns",
    "settings_changed": "has changed its {names}",
    "signature_changed": "has other arguments or another type of result, which its callers may not fit",
    "sort_changed": "sorts its rows differently",
    "sort_column": "sorts by {column}",
    "sort_withheld": "sorts by a column of {name}",
    "source_moved": "is read from another table",
    "still_refers": "still refers to it",
    "test_errored": "ended in an error",
    "test_lost": "lost its {test} test",
    "hook_newly_fails": "has an on-run-start or on-run-end that fails",
    "test_newly_fails": "has a test that newly fails",
    "test_weakened": "now only warns on its {test} test",
    "tests_newly_fail": "has tests that newly fail",
    "unknown_functions": "calls {names}, which is new to the project and unknown to the dialect",
    "unnamed_test": "a test that the catalog does not name",
    "untraced_edit": "has changed, and the effect could not be traced",
    "value_column": "computes from {column}",
    "value_withheld": "computes from a column of {name}",
    "withheld_column": "has a column that {change}",
    "would_fail": "would fail",
    "would_fail_because": "would fail: {cause}",
    # Notes, and reasons for not comparing.
    "base_is_ahead": (
        "The base has commits that this branch lacks, and they show here as undone. To leave them out, "
        "use --base {base}..."
    ),
    "base_fails_too": "It fails on the base too.",
    "base_not_proven": "The base's version could not be shown to work either.",
    "binds_on_trust": "It calls a function that could not be checked here.",
    "changed_out_of_sight": ("It reads the same, but has other tables, rows or masked values behind it."),
    "contract_promised_it": "An enforced contract promised it.",
    "contract_promised_type": "An enforced contract promised its type.",
    "converts": "It converts a value to another kind of type, which can fail on the data.",
    "definition_from_environment": "Part of its definition comes from the environment.",
    "depends_on_warehouse": "Its SQL depends on what is in the warehouse.",
    "exposure_reads_table": "An exposure reads the table, and the columns that it uses are not known.",
    "incremental_has_column": "An incremental table that has the column needs a full refresh.",
    "incremental_lacks_column": "An incremental table that lacks the column needs a full refresh.",
    "input_type_unknown": (
        "Whether it binds depends on a source's types, which a data_type in its YAML would give."
    ),
    "it": "It {failure}.",
    "may_be_named": "It may be named in the {setting} of {name}.",
    "may_be_queried": "A query in the Jinja of {name} may read it.",
    "may_be_spelling": "This may only be a built-in macro that dbt and sitegen render differently.",
    "may_be_the_cause": "It may be why {name} failed.",
    "model_is_public": "The model is public, so other projects may read it.",
    "named_in_branch": "{name} may read it under another target or variable.",
    "needs_warehouse": "It cannot be compiled without the warehouse.",
    "no_catalog": "One side has no catalog, so types are unknown unless a cast or the YAML gives them.",
    "no_digests": "The base is a site, which keeps no digest of what it masks or hides.",
    "no_warehouse": (
        "No warehouse was read, so types come only from seeds, casts, the YAML and earlier catalogs."
    ),
    "not_bound": "It could not be bound without the tables or files that it reads.",
    "not_compiled": "It was not compiled.",
    "old_rows_keep_formula": "Old rows of {names} keep the old formula until a full refresh.",
    "old_rows_stay": "Old rows of {names} stay as they were until a full refresh.",
    "one_form": "Only one form of its incremental SQL is known.",
    "one_side_queried": "Its SQL depends on the warehouse, which only one side could query.",
    "other_project": "The base is of another project, {name}.",
    "outside_readers": "Queries from outside the project may ask for it.",
    "parent_reordered": "It is not fully traced, and a parent's columns are in another order or case.",
    "same_code_one_form": "Its code is the same, but only one form of its incremental SQL is known.",
    "same_code_other_macros": (
        "Its code is the same, but it uses vars, and macros that dbt renders differently."
    ),
    "same_code_other_state": (
        "Its code is the same, but its SQL depends on the target, the environment or the warehouse."
    ),
    "same_code_other_time": "Its code is the same, but its SQL holds the time at which it was compiled.",
    "seed_too_large": "dbt keeps no checksum of a seed this large.",
    "snapshot_checks_all": "A snapshot checks all its columns, so its next run adds a version of every row.",
    "snapshot_keeps_column": "A snapshot keeps the column, and no longer fills it.",
    "star_computes_otherwise": "A model that selects all its columns now computes something else.",
    "type_changes": "Its type changes from {before} to {after}.",
    "type_unknown": "Whether its type changed is unknown.",
    "types_not_checked": "Whether it fits the types of its inputs was not checked.",
    "unbound_below": "Something downstream could not be bound, and may not fit the new type.",
    "unseen_column": "It names a column that neither the YAML, a catalog nor the base shows to exist.",
    "untraced": "It is not fully traced. {reason}",
    "untraced_below": "Something downstream is not fully traced, and may depend on it.",
}


def in_words(value: T) -> T:
    """Return a report, or any part of one, with each `Phrase` replaced by its words."""
    if isinstance(value, Phrase):
        arguments = {name: in_words(each) for name, each in value.arguments.items()}
        return cast(T, WORDS[value].format_map(arguments).strip())
    if isinstance(value, str):
        return cast(T, said(value))
    if isinstance(value, Struct):
        return replace(value, **{name: in_words(each) for name, each in asdict(value).items()})
    return cast(T, list(map(in_words, value))) if isinstance(value, list) else value
