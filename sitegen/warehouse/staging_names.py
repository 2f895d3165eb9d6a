"""Names for staging and backup relations that other sessions can see.

Runs can overlap, and none can tell whether another is alive. So each name is unique and says when it was
made, and no run drops another's relation until it is a day old.
"""

import re
import secrets
import time

STAGING, BACKUP = "__dbt_tmp", "__dbt_backup"
ABANDONED_SECONDS = 24 * 3600
_MARKED = re.compile(rf"(?:(?:{STAGING}|{BACKUP})([0-9a-f]{{8}})[0-9a-f]{{6}})+", re.I)


def marked(suffix: str) -> str:
    return f"{suffix}{int(time.time()):08x}{secrets.token_hex(3)}"


def is_abandoned(name: str, owner: str) -> bool:
    """Whether it names an old staging or backup relation of the one called `owner`."""
    found = name.startswith(owner) and _MARKED.fullmatch(name, len(owner))
    return bool(found and time.time() - int(found[1], 16) > ABANDONED_SECONDS)
