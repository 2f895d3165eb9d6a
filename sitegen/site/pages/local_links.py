"""Resolving the links in descriptions to pages and files of the site."""

from collections.abc import Iterable
from urllib.parse import unquote

from sitegen.catalog.broken_links import LinkUrls, broken_links
from sitegen.catalog.entries import Entry
from sitegen.site.assets import Assets
from sitegen.site.text.markdown import links_in
from sitegen.site.urls import column_anchor


class LocalLinks:
    """Resolves what descriptions link to: dbt docs' own addresses, our pages, and files in `asset-paths`."""

    def __init__(self, urls: dict[str, str], entries: dict[str, Entry], assets: Assets) -> None:
        self._urls, self._entries, self._assets = urls, entries, assets
        self._pages = {"index.html", "lineage.html", *urls.values()}
        self.broken: set[str] = set()

    def urls_in(self, description: str) -> LinkUrls:
        return {target: self._page(target) or self._assets.url_of(target) for target in links_in(description)}

    def resolve(self, descriptions: Iterable[str]) -> dict[str, str]:
        """Return the URL of each link that has one, and add the broken links to `broken`."""
        urls = {target: url for text in descriptions if text for target, url in self.urls_in(text).items()}
        self.broken.update(broken_links(urls))
        return {target: url for target, url in urls.items() if url}

    def _page(self, target: str) -> str | None:
        if target in self._pages:
            return target
        route, _, place = unquote(target).removeprefix("/").removeprefix("#!/").partition("#")
        if route.partition("?")[0] == "overview":
            return "index.html"
        node_id = route.partition("?")[0].partition("/")[2]
        if "#!/" not in target or node_id not in self._urls:
            return None
        entry = self._entries.get(node_id)
        is_column = entry and any(column.name == place for column in entry.columns)
        return self._urls[node_id] + (f"#{column_anchor(place)}" if is_column else "")
