"""What the browser is told under `--watch`: first of a preview, and then that the site is written."""

import time
from collections.abc import Iterable

from sitegen.errors import SitegenError
from sitegen.manifest.facts import Facts
from sitegen.manifest.faults import LIMITS
from sitegen.manifest.results import Result
from sitegen.pipeline.faults import faults_in
from sitegen.pipeline.job import Generated
from sitegen.pipeline.outcome import Outcome
from sitegen.pipeline.outline import Outline
from sitegen.pipeline.paths import Paths
from sitegen.pipeline.preview import Preview
from sitegen.pipeline.viewer import Viewer
from sitegen.secrecy import mask_secrets, secret_values
from sitegen.site.language.messages import ENGLISH
from sitegen.site.serving.live import LiveState
from sitegen.site.serving.watcher import Watcher
from sitegen.site.settings import Settings

_ERRORS_SHOWN = 5
# Writing would slow the tabs' reloading, and a long write would hold up the next save. So it first waits for
# this share of the time that the last one took.
_SHARE_WAITED, _LONGEST_WAIT_SECONDS = 1 / 3, 3.0
_SECONDS_BETWEEN_CHECKS = 0.1  # each takes a few milliseconds


class Superseded(Exception):
    """A later save has come, and will write all that this one would have."""


class OpenTabs(Viewer):
    def __init__(self, live: LiveState, watcher: Watcher) -> None:
        self._live, self._watcher = live, watcher
        self._written: Generated | None = None
        self._language = self._written_language = ENGLISH
        self._errors: dict[str, Result] = {}
        self._banner, self._may_give_way = "", False
        self._began_writing = self._checked = self._writing_took = 0.0

    def show(
        self, outline: Outline, facts: Facts, outcome: Outcome, settings: Settings, paths: Paths
    ) -> None:
        self._errors = _standing_errors(outcome, self._errors)
        self._banner = _masked(_banner(facts, self._errors.values()))
        # A change to results or to what is hidden is always written to the end.
        self._may_give_way = bool(self._written and self._written.outline is outline)
        self._language = settings.language
        # A preview borrows its header and its scripts' messages from the written site.
        if self._written and self._language == self._written_language:
            preview = Preview(outline, facts.manifest, self._written.site.summary.shared, settings, paths)
            self._live.announce(self._banner, preview=preview)
            if self._watcher.has_changes(min(self._writing_took * _SHARE_WAITED, _LONGEST_WAIT_SECONDS)):
                self._give_way()
        self._began_writing = self._checked = time.monotonic()

    def check(self) -> None:
        if self._may_give_way and time.monotonic() - self._checked > _SECONDS_BETWEEN_CHECKS:
            if self._watcher.has_changes():
                self._give_way()
            self._checked = time.monotonic()

    def show_written(self, generated: Generated) -> None:
        self._written, self._writing_took = generated, time.monotonic() - self._began_writing
        self._written_language = self._language
        self._live.announce(self._banner, written=generated.site.changed_files)

    def show_error(self, error: SitegenError) -> None:
        """A write that gave way to the faulty save has left its descriptions only in the preview."""
        self._live.announce(_masked(str(error)), preview=self._live.preview if self._may_give_way else None)

    def _give_way(self) -> None:
        if self._may_give_way:
            raise Superseded


def _masked(text: str) -> str:
    return mask_secrets(text, secret_values())


def _standing_errors(outcome: Outcome, earlier: dict[str, Result]) -> dict[str, Result]:
    """A save runs only what it touches, so an error stands until its node runs again, changes or goes.

    Failing tests and stale sources are the catalog's content, and no errors.
    """
    nodes = outcome.manifest.nodes
    kept = {key: r for key, r in earlier.items() if key in nodes and nodes[key].fingerprint == r.fingerprint}
    latest = kept | {result.unique_id: result for result in outcome.results}
    return {
        key: result for key, result in latest.items() if result.status == "error" and not result.freshness
    }


def _banner(facts: Facts, results: Iterable[Result]) -> str:
    """The errors, and the faults other than limits of sitegen's, which no edit would remove."""
    nodes = facts.manifest.nodes
    failed = {r.message: nodes[r.unique_id] for r in results if not nodes[r.unique_id].fault}
    errors = [text for text, kind in faults_in(facts).items() if kind not in LIMITS and text not in failed]
    errors += [f"{node.display_name}\n{message or ''}" for message, node in failed.items()]
    more = [f"… and {len(errors) - _ERRORS_SHOWN} more."] if len(errors) > _ERRORS_SHOWN else []
    return "\n\n".join(errors[:_ERRORS_SHOWN] + more)
