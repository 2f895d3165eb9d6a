"""The present, as the Catalog sees it."""

from dataclasses import dataclass


@dataclass
class Clock:
    """Notes what it is asked, and so knows for how long its answers stay true."""

    now: float
    next_change: float | None = None

    def has_passed(self, moment: float) -> bool:
        self.note(moment)
        return moment < self.now

    def note(self, moment: float) -> None:
        """What is shown changes at this moment."""
        if moment >= self.now and (self.next_change is None or moment < self.next_change):
            self.next_change = moment

    def still_holds(self, later: float) -> bool:
        return self.now <= later and (self.next_change is None or later <= self.next_change)
