"""Whoever is looking at the site while it is made."""

from sitegen.manifest.facts import Facts
from sitegen.pipeline.outcome import Outcome
from sitegen.pipeline.outline import Outline
from sitegen.pipeline.paths import Paths
from sitegen.site.settings import Settings


class Viewer:
    """This one ignores it all. `OpenTabs` is the one for `--watch`."""

    def show(
        self, outline: Outline, facts: Facts, outcome: Outcome, settings: Settings, paths: Paths
    ) -> None:
        """Called once any page can be made, and before one is written."""

    def check(self) -> None:
        """Called often while the site is written. It raises if this site is no longer wanted."""


NOBODY = Viewer()
