"""The web address at which GitHub Pages serves a repository."""

import re

_GITHUB = re.compile(r"(?:^|[/@])github\.com(?::\d+)?[:/]+([\w-]+)/([\w.-]+?)(?:\.git)?/*$", re.IGNORECASE)


def pages_address(remote_url: str) -> str | None:
    """Return None for a remote that is not on GitHub."""
    found = _GITHUB.search(remote_url)
    if found is None:
        return None
    host = f"{found[1].lower()}.github.io"
    return f"https://{host}/" if found[2].lower() == host else f"https://{host}/{found[2]}/"
