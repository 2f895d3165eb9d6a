"""The recorded results of one target on one database: a file for each recent run, and their history.

Runs are numbered. The history includes those up to some number, and the later ones are added as it is read.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from msgspec.structs import replace

from sitegen.errors import SitegenError
from sitegen.files import file_stamp, write_atomically
from sitegen.manifest.history.adding import with_runs, with_trial_adopted
from sitegen.manifest.history.records import (
    HISTORY_FILE,
    History,
    UnreadableHistory,
    decode_history,
    encode_history,
)
from sitegen.manifest.results import Run
from sitegen.progress import Progress
from sitegen.runner import journal_file
from sitegen.runner.journal_file import Opening, Recorder, RunFile, number_of, read_run, run_id_of

STATE_FOLDER = ".sitegen"
RUNS_KEPT = 10
_PREVIOUS_HISTORY = "previous-" + HISTORY_FILE
_FOLDED_IN_FORMAT_1 = "0-earlier.jsonl"
# Empty files, whose names say the number of the last run, and which trial became the database.
_LAST, _ADOPTED = "last-", "adopted-"


class DamagedRecord(SitegenError):
    def __init__(self, path: str, line: int | None = None) -> None:
        cause = "The record of the last run is damaged, so what is left to do is not known."
        super().__init__(cause, path, line, hint="Run the command itself again.")


def state_folder(root: Path) -> Path:
    folder = root / STATE_FOLDER
    if not (folder / ".gitignore").exists():
        write_atomically(folder / ".gitignore", b"*\n")
    return folder


class Journal:
    def __init__(self, root: Path, target: str, database: str) -> None:
        """`database` is a digest of where the database is."""
        self.name, self.database = quote(target, safe="+"), database
        self._root = root
        self._own_folder = root / STATE_FOLDER / "results" / f"{self.name}@{database}"
        self._format_1_folder = root / STATE_FOLDER / "results" / self.name
        self._is_history_damaged = False
        self.has_unsaved_runs = False  # in what `read` gave

    @contextmanager
    def recording(self, opening: Opening) -> Iterator[Recorder]:
        folder = self._folder_to_write()
        number = (self.last_number() or self._saved_history(Progress()).last_journal) + 1
        with journal_file.writing(folder, number, opening) as recorder:
            self._mark(_LAST, str(number))
            yield recorder

    @property
    def is_due_for_saving(self) -> bool:
        return len(self._files()) >= 2 * RUNS_KEPT

    def stamp(self) -> object:
        """Changes with anything that `read` would give."""
        return {path.name: file_stamp(path) for path in self._folder.glob("*")}

    def read(self, progress: Progress) -> History:
        """The whole history. What is damaged or lost stands in it as a damaged run."""
        return self.continued(self._saved_history(progress), progress)

    def continued(self, history: History, progress: Progress) -> History:
        """The history with the runs that were recorded after it was read."""
        files = {number_of(path): path for path in self._files()}
        last = max(self.last_number(), history.last_journal)
        runs: list[Run] = []
        if not history.last_journal and (folded := self._folder / _FOLDED_IN_FORMAT_1).exists():
            runs = journal_file.read_folded_runs(folded)
            history = replace(history, last_journal=min(files, default=1) - 1)
        for number in range(history.last_journal + 1, last + 1):
            if number in files:
                runs.append(read_run(files[number]).run)
            elif number == last or number + 1 in files:  # one stands for a row of lost runs
                runs.append(_lost_run(number, files.get(number + 1)))
        if any(run.is_damaged for run in runs):
            where = self._shown(self._folder)
            progress.warn(f"A run's record in {where} is damaged or lost, so no pass up to that run counts.")
        self.has_unsaved_runs |= bool(runs)
        history = replace(with_runs(history, runs), last_journal=last, database=self.database)
        for trial_id in self._marks(_ADOPTED):
            history = with_trial_adopted(history, trial_id)
        return history

    def save(self, history: History) -> None:
        """The history that it replaces is kept too, since the older runs' files are deleted."""
        folder = self._folder_to_write()
        path, content = folder / HISTORY_FILE, encode_history(history)
        draft = path.with_suffix(".new")
        write_atomically(draft, content)
        with suppress(FileNotFoundError):
            path.replace(
                folder / (f"damaged-{HISTORY_FILE}" if self._is_history_damaged else _PREVIOUS_HISTORY)
            )
        draft.replace(path)
        self._is_history_damaged = self.has_unsaved_runs = False
        for old in self._files()[:-RUNS_KEPT]:
            if number_of(old) <= history.last_journal:
                old.unlink()
        (folder / _FOLDED_IN_FORMAT_1).unlink(missing_ok=True)

    def detailed_runs(self, history: History, last: Run) -> list[Run]:
        """The last two runs and the biggest recent one, with every result. `last` may be the newest."""
        cited = {result.run_id for result in history.evidence}  # any other save is about to be forgotten
        recent = [r for r in history.runs if r.letters and (r.id in cited or not r.is_save)][-RUNS_KEPT:]
        biggest = sorted(recent, key=lambda run: sum(run.letters.values()))[-1:]
        wanted = {run.id for run in recent[-2:] + biggest}
        paths = [path for path in self._files() if run_id_of(path) in wanted]
        return [last if run_id_of(path) == last.run_id else self._read_run(path).run for path in paths]

    def last_run(self) -> RunFile | None:
        """Raises DamagedRecord, since a lost line could hide a node that has run."""
        files = self._files()
        if self.last_number() > (number_of(files[-1]) if files else 0):
            raise DamagedRecord(self._shown(self._folder))
        if files and (last := self._read_run(files[-1])).damaged_line:
            raise DamagedRecord(self._shown(files[-1]), last.damaged_line)
        return last if files else None

    def adopt(self, trial_id: str) -> None:
        """Makes a trial's results the database's own, once its copy has become the database."""
        self._mark(_ADOPTED, trial_id)

    @property
    def _folder(self) -> Path:
        """Format 1 did not record the database, so its results go to the first that the target names."""
        is_migrating = not self._own_folder.exists() and self._format_1_folder.is_dir()
        return self._format_1_folder if is_migrating else self._own_folder

    def _folder_to_write(self) -> Path:
        state_folder(self._root)
        if self._folder != self._own_folder:
            self._folder.rename(self._own_folder)
        return self._own_folder

    def _saved_history(self, progress: Progress) -> History:
        for path in (self._folder / HISTORY_FILE, self._folder / _PREVIOUS_HISTORY):
            try:
                return decode_history(path.read_bytes(), self._shown(path))
            except FileNotFoundError:
                continue
            except UnreadableHistory:
                self._is_history_damaged = True
                progress.warn(f"{self._shown(path)} is damaged. Runs that only it recorded are not shown.")
        return History()

    def _read_run(self, path: Path) -> RunFile:
        found = read_run(path)
        if found.run.trial_id in self._marks(_ADOPTED):
            found.run.trial_id = found.opening.trial_id = ""
        return found

    def _files(self) -> list[Path]:
        return sorted(self._folder.glob(journal_file.RUN_FILES))

    def last_number(self) -> int:
        marked = (int(mark) for mark in self._marks(_LAST) if mark.isdecimal())
        return max([*marked, *map(number_of, self._files())], default=0)

    def _marks(self, prefix: str) -> list[str]:
        return [path.name.removeprefix(prefix) for path in self._folder.glob(f"{prefix}*")]

    def _mark(self, prefix: str, value: str) -> None:
        earlier = self._marks(prefix)
        (self._folder / f"{prefix}{value}").touch()
        for other in set(earlier) - {value}:
            (self._folder / f"{prefix}{other}").unlink()

    def _shown(self, path: Path) -> str:
        return path.relative_to(self._root).as_posix()


def _lost_run(number: int, following: Path | None) -> Run:
    when = following.stat().st_mtime if following else time.time()
    return Run(run_id=f"lost-{number}-{when:.0f}", command="", started_at=when, is_damaged=True)
