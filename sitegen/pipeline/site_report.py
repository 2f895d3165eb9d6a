"""What a caller is told of the site."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from sitegen.catalog.entries import Catalog
from sitegen.lineage.edges import NodeLineage
from sitegen.site.language.messages import ENGLISH, speaking
from sitegen.site.plan import Site
from sitegen.site.text.catalog_words import catalog_in_words, with_english_reasons


class SiteSummary(Struct, kw_only=True):
    """The part that is kept for a later command."""

    pages: int
    models: int
    traced: int  # of those models
    failures: int  # problems that are worse than warnings
    warnings: list[str]
    shared: Site
    theme: str  # a digest
    assets: dict[str, str]  # `Assets.digests`


class SiteContent(NamedTuple):
    """Its phrases are still codes."""

    catalog: Catalog
    lineage: dict[str, NodeLineage]


@dataclass(frozen=True, kw_only=True)
class SiteReport:
    folder: Path
    summary: SiteSummary
    make_content: Callable[[], SiteContent]
    is_unchanged: bool = False  # so nothing was written
    rendered: int = 0  # the other pages had not changed
    changed_files: list[str] = field(default_factory=list)  # not pages, but what they may have loaded

    @property
    def pages(self) -> int:
        return self.summary.pages

    @property
    def warnings(self) -> list[str]:
        return self.summary.warnings

    @cached_property
    def catalog(self) -> Catalog:
        """With its phrases in English, as `lineage` has."""
        with speaking(ENGLISH):
            return catalog_in_words(self._content.catalog)

    @cached_property
    def lineage(self) -> dict[str, NodeLineage]:
        return with_english_reasons(self._content.lineage)

    @cached_property
    def _content(self) -> SiteContent:
        return self.make_content()
