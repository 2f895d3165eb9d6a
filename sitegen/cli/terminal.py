"""Progress and summaries: a bar on a terminal, a plain line for each node anywhere else."""

import sys
import textwrap
import threading
import time
from collections import Counter
from functools import cache
from typing import TYPE_CHECKING, Any, Self

import click

from sitegen.plurals import counted
from sitegen.progress import Progress
from sitegen.secrecy import mask_secrets, secret_values

if TYPE_CHECKING:
    from sitegen.manifest.nodes import Node
    from sitegen.manifest.results import Result
    from sitegen.pipeline.outcome import Outcome

TRIAL_NOTE = (
    "These results come from a trial on a copy; your data is unchanged. --build updates the database."
)
_WORDS = {"success": "ok", "runtime error": "error", "partial success": "partial"}
_COLOURS = {"ok": "green", "pass": "green", "warn": "yellow", "ageing": "yellow", "skipped": "bright_black"}
_NOUNS = {"unit_test": "unit test", "operation": "hook", "saved_query": "saved query"}
_TALLIED = {"ok": "built", "pass": "passed", "warn": "warned", "fail": "failed", "error": "errored"}
_SKIPPED_SHOWN = 8


def _word(result: "Result") -> str:
    if result.freshness:
        return {"pass": "fresh", "warn": "ageing", "error": "stale"}[result.status]
    return _WORDS.get(result.status, result.status)


def _heading(node: "Node", result: "Result") -> str:
    noun = _NOUNS.get(node.resource_type, node.resource_type)
    return f"{_label(_word(result), result.failed)} {noun} {node.display_name}"


@cache
def _label(word: str, failed: bool) -> str:
    padded = f"{word:<7}"
    return (
        click.style(padded, fg="red" if failed else _COLOURS.get(word, "green"))
        if sys.stdout.isatty()
        else padded
    )


class Terminal(Progress):
    """`to_stderr` is for commands whose standard output is their result."""

    def __init__(self, quiet: bool = False, to_stderr: bool = False) -> None:
        self._quiet, self._to_stderr = quiet, to_stderr
        self._secrets = secret_values()
        self._started = time.monotonic()
        self._warned: set[str] = set()
        self._lock = threading.Lock()
        self._is_live = sys.stdout.isatty() and not quiet and not to_stderr
        self._bar: Any = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None

    @property
    def elapsed(self) -> str:
        return f"{time.monotonic() - self._started:.1f} s"

    def say(self, text: str, is_error: bool = False) -> None:
        text = mask_secrets(text, self._secrets)
        with self._lock:
            if self._bar:
                from rich.text import Text

                self._bar.console.print(Text.from_ansi(text), soft_wrap=True)
            else:
                click.echo(text, err=is_error or self._to_stderr)

    def stage(self, name: str, total: int | None = None) -> None:
        if not self._is_live:
            return
        from rich import progress

        if self._bar is None:
            count = progress.TaskProgressColumn(
                "{task.completed:,.0f} of {task.total:,.0f}", text_format_no_percentage=""
            )
            self._bar = progress.Progress("{task.description}", progress.BarColumn(), count, transient=True)
            self._bar.start()
        for task in self._bar.task_ids:
            self._bar.remove_task(task)
        self._bar.add_task(name.capitalize(), total=total)

    def finished(self, node: "Node", result: "Result") -> None:
        if self._bar:
            self._bar.advance(self._bar.task_ids[0])
        if result.failed or not (self._bar or self._quiet):
            rows = "" if result.rows_affected is None else f"{counted(result.rows_affected, 'row')}, "
            self.say(f"{_heading(node, result)} ({rows}{result.seconds:.2f} s)")

    def note(self, text: str) -> None:
        if not self._quiet:
            self.say(text)

    def output(self, text: str) -> None:
        self.say(text)

    def warn(self, text: str) -> None:
        if text not in self._warned and not self._quiet:
            self._warned.add(text)
            self.say(f"{click.style('Warning:', fg='yellow')} {text}", is_error=True)

    def summarise(self, outcome: "Outcome", with_time: bool = True) -> None:
        """Warnings, then failures, so that the worst is nearest the prompt; then the counts."""
        nodes, results = outcome.manifest.nodes, outcome.results
        troubled = [r for r in results if r.failed or (r.status == "warn" and not self._quiet)]
        for result in sorted(troubled, key=lambda result: result.failed):
            self.say(
                f"\n{_heading(nodes[result.unique_id], result)}\n"
                + textwrap.indent(result.message or "", " " * 8)
            )
        skipped = [
            nodes[r.unique_id].name
            for r in results
            if r.status == "skipped" and nodes[r.unique_id].has_relation
        ]
        if skipped:
            more = f" and {len(skipped) - _SKIPPED_SHOWN} more" if len(skipped) > _SKIPPED_SHOWN else ""
            self.note(f"\nSkipped: {', '.join(skipped[:_SKIPPED_SHOWN])}{more}")
        tally = Counter(
            _word(r)
            for r in results
            if r.status != "no-op" and (r.failed or not r.unique_id.startswith("operation."))
        )
        if tally:
            counts = ", ".join(f"{count:,} {_TALLIED.get(word, word)}" for word, count in tally.items())
            self.note(f"\n{counts}" + f" in {self.elapsed}" * with_time)
