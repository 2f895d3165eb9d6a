"""A node's pre-hooks and post-hooks."""

import json
from collections.abc import Callable, Iterable
from typing import Any

from sitegen.errors import SitegenError
from sitegen.manifest.config import Hook
from sitegen.templating.context import Context
from sitegen.templating.statements import send


def run_hooks(context: Context, hooks: Iterable[Hook], inside_transaction: bool = True) -> str:
    for hook in hooks:
        if hook["transaction"] == inside_transaction:
            if not inside_transaction:
                context.session.commit()
            try:
                send(context, context.render(hook["sql"]), auto_begin=inside_transaction, fetch=False)
            except SitegenError as error:
                error.cause += "\nThis happened in one of its hooks."
                raise
    return ""


def make_hook_config(context: Context, sql: str, inside_transaction: bool) -> str:
    return json.dumps({"sql": sql, "transaction": inside_transaction})


def before_begin(context: Context, sql: str) -> str:
    return make_hook_config(context, sql, False)


def in_transaction(context: Context, sql: str) -> str:
    return make_hook_config(context, sql, True)


def after_commit(context: Context, sql: str) -> str:
    return make_hook_config(context, sql, False)


def set_sql_header(context: Context, config: Any, caller: Callable[[], str]) -> object:
    return config.set("sql_header", caller())


MACROS = (run_hooks, make_hook_config, before_begin, in_transaction, after_commit, set_sql_header)
