"""A review's report in words."""

from typing import TypeVar, cast

from msgspec import Struct
from msgspec.structs import asdict, replace

from sitegen.catalog.phrases import Phrase
from sitegen.site.language.messages import N_, Words, _
from sitegen.site.text.phrase_words import said

T = TypeVar("T")

HEADINGS = Words(
    {
        "breaking": N_("Breaking"),
        "values": N_("Changing values"),
        "unknown": N_("Effect unknown"),
        "same": N_("Same data today"),
        "safe": N_("Safe"),
    }
)
WORDS = {
    # These follow the name of a node or column.
    "added": N_("was added"),
    "branch_changed": N_("has changed a branch that another target, var or run may take"),
    "build_failed": N_("failed to build"),
    "contract_lacks_it": N_("has a contract that lacks it"),
    "data_changed": N_("holds other data"),
    "description_lost": N_("lost its description"),
    "does_not_compile": N_("does not compile"),
    "fails_to_build": N_("fails to build"),
    "fault_config": N_("does not parse: its config is not valid"),
    "fault_environment": N_("does not parse: an environment variable is not set"),
    "fault_other_project": N_("reads a model of another project"),
    "fault_outside": N_("is no longer part of this project or its packages"),
    "fault_template": N_("does not parse: its Jinja has an error"),
    "fault_unsupported": N_("uses a feature that sitegen does not support"),
    "fault_variable": N_("does not parse: a variable is not set"),
    "file_changed": N_("reads a file that has changed"),
    "filter_changed": N_("filters its rows differently"),
    "filter_column": N_("filters on {column}"),
    "filter_withheld": N_("filters on a column of {name}"),
    "formula_changed": N_("has a new formula"),
    "freshness_lost": N_("lost its freshness check"),
    "freshness_weakened": N_("may now be older before its freshness check says so"),
    "group_changed": N_("groups its rows differently"),
    "group_column": N_("groups by {column}"),
    "group_withheld": N_("groups by a column of {name}"),
    "hidden_ref_missing": N_("refers to a node, which does not exist"),
    "hidden_settings_changed": N_("has changed its settings"),
    "hook_settings_changed": N_("has changed a var or setting of its hooks"),
    "hooks_changed": N_("has changed its on-run-start or on-run-end"),
    "is_untraced": N_("is not fully traced"),
    "join_changed": N_("joins differently"),
    "join_column": N_("joins on {column}"),
    "join_withheld": N_("joins on a column of {name}"),
    "joins_by_name": N_("joins on it by name"),
    "may_fail": N_("may fail"),
    "may_fail_because": N_("may fail: {cause}"),
    "named_in_setting": N_("names it in its {setting}"),
    "names_without_ref": N_("names it without ref"),
    "new_code": N_("has new code"),
    "no_such_setting": N_("would fail: there is no {value} for its {setting}"),
    "order_changed": N_("gives its rows in another order, on which a model below may depend"),
    "overrides_changed": N_("has changed how its tables are built, in {names}"),
    "pii_held": N_("now holds personal data from {origins}"),
    "pii_read": N_("now reads personal data from {origins}"),
    "pii_unmarked": N_("is no longer marked as personal data"),
    "private_unknown_function": N_("calls a function that is new to the project and unknown to the dialect"),
    "reads_by_name": N_("reads it by name"),
    "reads_column": N_("names {column}"),
    "reads_withheld": N_("names a column of {name}"),
    "recased": N_("changed case, so quoted references to it must change too"),
    "redefined": N_("has a new definition"),
    "ref_missing": N_("refers to {name}, which does not exist"),
    "relation_moved": N_("is no longer built under its old name"),
    "rematerialized": N_("is materialized as {after}, no longer as {before}"),
    "removed": N_("was removed"),
    "renamed": N_("was renamed"),
    "renamed_from": N_("was renamed from {name}"),
    "renamed_to": N_("was renamed to {name}"),
    "retyped": N_("was retyped"),
    "retyped_from": N_("was retyped from {before} to {after}"),
    "rows_changed": N_("reads other tables, or combines their rows differently"),
    "schema_changed": N_("has another schema or database, unless only the target differs"),
    "seed_changed": N_("has different rows"),
    "semantic_part_missing": N_("names a measure, metric, dimension or entity that was not found"),
    "setting_names_no_column": N_("would fail: its {setting} names {name}, which is not one of its columns"),
    "settings_changed": N_("has changed its {names}"),
    "signature_changed": N_("has other arguments or another type of result, which its callers may not fit"),
    "sort_changed": N_("sorts its rows differently"),
    "sort_column": N_("sorts by {column}"),
    "sort_withheld": N_("sorts by a column of {name}"),
    "source_moved": N_("is read from another table"),
    "still_refers": N_("still refers to it"),
    "test_errored": N_("ended in an error"),
    "test_lost": N_("lost its {test} test"),
    "hook_newly_fails": N_("has an on-run-start or on-run-end that fails"),
    "test_newly_fails": N_("has a test that newly fails"),
    "test_weakened": N_("now only warns on its {test} test"),
    "tests_newly_fail": N_("has tests that newly fail"),
    "unknown_functions": N_("calls {names}, which is new to the project and unknown to the dialect"),
    "unnamed_test": N_("a test that the catalog does not name"),
    "untraced_edit": N_("has changed, and the effect could not be traced"),
    "value_column": N_("computes from {column}"),
    "value_withheld": N_("computes from a column of {name}"),
    "withheld_column": N_("has a column that {change}"),
    "would_fail": N_("would fail"),
    "would_fail_because": N_("would fail: {cause}"),
    # Notes, and reasons for not comparing.
    "base_is_ahead": N_(
        "The base has commits that this branch lacks, and they show here as undone. To leave them out, "
        "use --base {base}..."
    ),
    "abridged": N_("So much changed that some changes list only their direct readers. Others list the rest."),
    "base_fails_too": N_("It fails on the base too."),
    "base_not_proven": N_("The base's version could not be shown to work either."),
    "binds_on_trust": N_("It calls a function that could not be checked here."),
    "changed_out_of_sight": N_("It reads the same, but has other tables, rows or masked values behind it."),
    "contract_promised_it": N_("An enforced contract promised it."),
    "contract_promised_type": N_("An enforced contract promised its type."),
    "converts": N_("It converts a value to another kind of type, which can fail on the data."),
    "definition_from_environment": N_("Part of its definition comes from the environment."),
    "depends_on_warehouse": N_("Its SQL depends on what is in the warehouse."),
    "exposure_reads_table": N_("An exposure reads the table, and the columns that it uses are not known."),
    "incremental_has_column": N_("An incremental table that has the column needs a full refresh."),
    "incremental_lacks_column": N_("An incremental table that lacks the column needs a full refresh."),
    "input_type_unknown": N_(
        "Whether it binds depends on a source's types, which a data_type in its YAML would give."
    ),
    "it": N_("It {failure}."),
    "may_be_named": N_("It may be named in the {setting} of {name}."),
    "may_be_queried": N_("A query in the Jinja of {name} may read it."),
    "may_be_spelling": N_("This may only be a built-in macro that dbt and sitegen render differently."),
    "may_be_the_cause": N_("It may be why {name} failed."),
    "model_is_public": N_("The model is public, so other projects may read it."),
    "named_in_branch": N_("{name} may read it under another target or variable."),
    "needs_warehouse": N_("It cannot be compiled without the warehouse."),
    "no_catalog": N_("One side has no catalog, so types are unknown unless a cast or the YAML gives them."),
    "no_digests": N_("The base is a site, which keeps no digest of what it masks or hides."),
    "no_warehouse": N_(
        "No warehouse was read, so types come only from seeds, casts, the YAML and earlier catalogs."
    ),
    "not_bound": N_("It could not be bound without the tables or files that it reads."),
    "not_compiled": N_("It was not compiled."),
    "old_rows_keep_formula": N_("Old rows of {names} keep the old formula until a full refresh."),
    "old_rows_stay": N_("Old rows of {names} stay as they were until a full refresh."),
    "one_form": N_("Only one form of its incremental SQL is known."),
    "one_side_queried": N_("Its SQL depends on the warehouse, which only one side could query."),
    "other_project": N_("The base is of another project, {name}."),
    "outside_readers": N_("Queries from outside the project may ask for it."),
    "parent_reordered": N_("It is not fully traced, and a parent's columns are in another order or case."),
    "same_code_one_form": N_("Its code is the same, but only one form of its incremental SQL is known."),
    "same_code_other_macros": N_(
        "Its code is the same, but it uses vars, and macros that dbt renders differently."
    ),
    "same_code_other_state": N_(
        "Its code is the same, but its SQL depends on the target, the environment or the warehouse."
    ),
    "same_code_other_time": N_("Its code is the same, but its SQL holds the time at which it was compiled."),
    "seed_too_large": N_("dbt keeps no checksum of a seed this large."),
    "snapshot_checks_all": N_(
        "A snapshot checks all its columns, so its next run adds a version of every row."
    ),
    "snapshot_keeps_column": N_("A snapshot keeps the column, and no longer fills it."),
    "star_computes_otherwise": N_("A model that selects all its columns now computes something else."),
    "type_changes": N_("Its type changes from {before} to {after}."),
    "type_unknown": N_("Whether its type changed is unknown."),
    "types_not_checked": N_("Whether it fits the types of its inputs was not checked."),
    "unbound_below": N_("Something downstream could not be bound, and may not fit the new type."),
    "unseen_column": N_("It names a column that neither the YAML, a catalog nor the base shows to exist."),
    "untraced": N_("It is not fully traced. {reason}"),
    "untraced_below": N_("Something downstream is not fully traced, and may depend on it."),
}


def in_words(value: T) -> T:
    """Return a report, or any part of one, with each `Phrase` replaced by its words."""
    if isinstance(value, Phrase):
        arguments = {name: in_words(each) for name, each in value.arguments.items()}
        return cast(T, _(WORDS[value], **arguments).strip())
    if isinstance(value, str):
        return cast(T, said(value))
    if isinstance(value, Struct):
        return replace(value, **{name: in_words(each) for name, each in asdict(value).items()})
    return cast(T, list(map(in_words, value))) if isinstance(value, list) else value
