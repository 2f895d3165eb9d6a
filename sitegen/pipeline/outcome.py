"""What a command that runs nodes did."""

from dataclasses import dataclass

from sitegen.manifest.nodes import Manifest
from sitegen.manifest.results import Result, Run


@dataclass(frozen=True)
class Outcome:
    manifest: Manifest
    run: Run

    @property
    def results(self) -> list[Result]:
        return self.run.results

    @property
    def succeeded(self) -> bool:
        """dbt's exit code 0: warnings are allowed, failed or skipped nodes are not."""
        skipped = (
            r for r in self.results if r.status == "skipped" and not r.unique_id.startswith("exposure.")
        )
        return not any(result.failed for result in self.results) and not any(skipped)
