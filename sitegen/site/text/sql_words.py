"""The words of phrases about a node's SQL."""

from sitegen.site.language.messages import N_

# Why it is not fully traced.
LINEAGE = {
    "unknown_pattern": N_("Only the database can tell which columns are picked on line {line}."),
    "dynamic_name": N_("A name on line {line} is only known when the query runs."),
    "tracer_failed": N_("Its SQL has a form that the tracer does not handle ({error})."),
    "one_form_traced": N_("Only one of its incremental and full forms could be traced."),
    "python_model": N_("It is a Python model."),
    "needs_rows": N_("Its Jinja needs the rows of a query, and no warehouse was opened."),
    "uncompiled": N_("It was not compiled."),
    "too_deep": N_("Its SQL is nested too deeply."),
    "unparsed": N_("Its SQL could not be parsed."),
    "unparsed_at": N_("Its SQL could not be parsed at line {line}."),
    "several_queries": N_("Its SQL is not a single query."),
    "name_not_followed": N_("A name is used in a way that the tracer does not follow."),
    "name_not_followed_at": N_("A name on line {line} is used in a way that the tracer does not follow."),
    "circular_aliases": N_("Its aliases are defined in terms of each other."),
    "own_columns_unknown": N_("The columns of its own table are not known."),
    "columns_unknown": N_("The columns of {name} are not known."),
    "name_in_two_tables": N_("A name on line {line} is a column of two tables."),
    "column_and_alias": N_("A name on line {line} is both a column and an alias inside an expression."),
    "no_such_name": N_("A name on line {line} is not a column of any table that it reads."),
    "ambiguous_name": N_(
        "A name on line {line} could mean more than one thing, since the columns of a table are not known."
    ),
    "function_untraced": N_("It calls a function whose code could not be fully traced."),
    "struct_unknown": N_("The fields of a struct that it expands are not known."),
    "queried_missing_relation": N_("Its Jinja queries a relation that was missing when it was compiled."),
    "one_form_known": N_("Only one of its incremental and full forms is known."),
    "function_columns_unknown": N_("The columns of the function on line {line} are not known."),
    "unnested_types_unknown": N_("The types of what is unnested on line {line} are not known."),
    "alias_defined_twice": N_("One of its aliases has two definitions."),
    "too_many_aliases": N_("The list of columns on line {line} is longer than its table."),
    "pivot_of_columns": N_(
        "The PIVOT on line {line} aggregates COLUMNS(), whose cells cannot be told apart."
    ),
    "pivot_from_data": N_("The columns of the PIVOT on line {line} depend on the data."),
    "uneven_branches": N_("The branches of its {operator} do not have the same number of columns."),
    "not_a_query": N_("The statement is not a query that can be traced."),
    "not_a_query_at": N_("The statement on line {line} is not a query that can be traced."),
    "nothing_in_common": N_("The two sides of its natural join have no column in common."),
    "join_key_missing": N_("A key of the join on line {line} is not a column of both sides."),
    "and_more": N_("{names} and {count} more"),
    "relation_differs": N_(
        "Its relation has columns that its SQL does not give ({names}) and lacks {count} of the columns "
        "that its SQL gives. It may need to be built again."
    ),
    "relation_has_more": N_(
        "Its relation has columns that its SQL does not give ({names}). It may need to be built again."
    ),
    "relation_has_fewer": N_(
        "Its relation lacks {count} of the columns that its SQL gives. It may need to be built again."
    ),
    "lists_columns": N_("Its Jinja lists the columns of a table, which had more of them before."),
    "unknown_semantic_part": N_("It names a measure, metric, dimension or entity that was not found."),
    "unknown_semantic_column": N_(
        "It uses a measure, dimension or entity that names no column of its model."
    ),
    "model_not_found": N_("Its model was not found."),
    "definition_withheld": N_("Part of its definition came from the environment or --vars, and is withheld."),
    "from_partial_metric": N_("It is made from a metric that is only partly traced."),
    "ephemeral_untraced": N_("It reads an ephemeral model that is not traced in full."),
    "private_untraced": N_("Its SQL, which holds values that are left out, could not be fully traced."),
    "hidden": N_("It is hidden from the catalog."),
}
# Why the compiled text is masked, withheld or in doubt.
COMPILED = {
    "masked_environment": N_(
        "Values are masked, because this was rendered with environment variables, --vars or the profile."
    ),
    "masked_path": N_("Values are masked, because this names a private location."),
    "masked_column": N_("Values are masked, because this names a column that is left out."),
    "masked_rows": N_("Values are masked, because this was rendered with the results of a query."),
    "inlines_hidden": N_("It is withheld, because it contains a model that is hidden from the catalog."),
    "test_sql_withheld": N_("Its SQL is withheld, because it involves something hidden from the catalog."),
    "inlined_left_out": N_("The ephemeral models that it inlines are left out, and are on their own pages."),
    "settings_unknown": N_("Some names or settings are not known, so the real SQL may differ."),
    "relation_guessed": N_("It queried a relation that did not exist yet, so the real SQL may differ."),
    "columns_inferred": N_("A macro wrote it from inferred columns, so the real SQL may differ."),
}
# Why a warehouse would refuse it. These follow "would fail:".
REFUSALS = {
    "duplicate_column": N_('two of its columns are called "{name}"'),
    "ungrouped_column": N_('column "{name}" on line {line} is neither grouped nor aggregated'),
    "unnamed_subquery": N_("the subquery on line {line} has no alias"),
    "trailing_comma": N_("a comma comes before FROM on line {line}"),
    "no_qualify": N_("line {line} has QUALIFY, which the warehouse lacks"),
    "bad_position": N_("{clause} BY on line {line} has a position out of range"),
    "invalid_csv": N_("its file is not valid CSV"),
    "contract_untyped": N_('its contract gives no data_type for "{name}"'),
    "contract_has_more": N_('its contract has "{name}", and its query does not'),
    "contract_type": N_('its contract has "{name}" as {promised}, and its query gives {given}'),
    "contract_has_fewer": N_('its query has "{name}", and its contract does not'),
}
