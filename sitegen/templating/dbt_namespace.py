"""Joins the context's members and the built-in macros into the namespace that dbt gives to templates."""

from sitegen.templating.built_ins.registry import find_built_in
from sitegen.templating.invocation import Namespace
from sitegen.templating.members.registry import MEMBERS

DBT_NAMESPACE = Namespace(MEMBERS, find_built_in)
