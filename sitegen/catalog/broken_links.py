"""The rule for when a link in a description is broken, shared by `docs check` and the site's warnings."""

from collections.abc import Mapping

LinkUrls = Mapping[str, str | None]  # each link's target, with its URL in the site if it has one


def broken_links(urls: LinkUrls) -> list[str]:
    """Return the targets that point into the project but have no URL. Other hosts are not checked."""
    return [target for target, url in urls.items() if url is None and _is_local(target)]


def is_path(target: str) -> bool:
    """Whether it names a file, and not another host or an anchor."""
    return not (":" in target or target.startswith(("#", "//")))


def _is_local(target: str) -> bool:
    return target.startswith("#!") or is_path(target)  # the first is one of dbt's routes
