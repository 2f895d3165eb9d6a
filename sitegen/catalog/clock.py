"""The present, as the Catalog sees it."""

from math import inf


class Clock:
    """Notes what it is asked, and so knows for how long its answers stay true."""

    def __init__(self, now: float) -> None:
        self._now, self._next_change = now, inf

    def has_passed(self, moment: float) -> bool:
        if moment >= self._now:
            self._next_change = min(self._next_change, moment)
        return moment < self._now

    def still_holds(self, later: float) -> bool:
        return self._now <= later <= self._next_change
