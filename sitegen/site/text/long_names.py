"""Shortening names to fit a box, so that each keeps the words that tell it from the others."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping

LONGEST = 290  # pixels
_ELLIPSIS_WIDTH = 13
_ASCII_WIDTHS = bytes(  # in tenths of a pixel
    46 if letter in "iljtfrI. " else 115 if letter in "mwMW" else 90 if letter.isupper() else 76
    for letter in map(chr, range(256))
)
# With the punctuation after it. Korean and Japanese need not part their words, so each letter counts as one.
_WORD = re.compile(r"(?:[A-Z]?[a-z0-9]+|[A-Z]+|.)[\W_]*", re.DOTALL)


def text_width(text: str) -> float:
    """Estimate the width in pixels, generously, because the reader's font is unknown."""
    width = sum(text.encode("ascii", "ignore").translate(_ASCII_WIDTHS)) / 10
    others = "" if text.isascii() else (letter for letter in text if not letter.isascii())
    return width + sum(13.75 if is_wide(letter) else 7.6 for letter in others)


def is_wide(letter: str) -> bool:
    return unicodedata.east_asian_width(letter) in "WF"


def short_names(names: Iterable[str]) -> dict[str, str]:
    """Return a shorter form of each name that is too long for a box."""
    words = {name: _WORD.findall(name) for name in names if text_width(name) > LONGEST}
    names_with: defaultdict[str, set[str]] = defaultdict(set)
    for name, own in words.items():
        for word in own:
            names_with[word].add(name)
    return {name: _shortened(own, names_with) for name, own in words.items()}


def cut_to_fit(title: str) -> str:
    """Shorten a title in the middle, with no regard to other titles."""
    kept = min(len(title), 64)
    shown = title
    while text_width(shown) > LONGEST:
        kept -= 1
        shown = f"{title[: kept // 2]}…{title[-(kept // 2) :]}"
    return shown


def _shortened(words: list[str], names_with: Mapping[str, set[str]]) -> str:
    """While another name has every word that is kept, bring back the word that rules out the most."""
    needed: list[int] = []
    while True:
        kept = _fitting(words, needed)
        alike = set.intersection(*sorted((names_with[words[at]] for at in kept), key=len))
        left, best = min((len(alike & names_with[word]), at) for at, word in enumerate(words))
        if left == len(alike):
            break
        needed.append(best)
    pieces = [word if at in kept else "…" for at, word in enumerate(words)]
    return cut_to_fit(re.sub("…+", "…", "".join(pieces)))


def _fitting(words: list[str], needed: list[int]) -> set[int]:
    """Return the places of the needed words, and of as many from both ends as there is room for."""
    kept = set(needed)
    room = LONGEST - sum(text_width(words[at]) + _ELLIPSIS_WIDTH for at in needed) - _ELLIPSIS_WIDTH
    for at in sorted(range(len(words)), key=lambda at: min(at + 0.5, len(words) - 1 - at)):
        room -= 0 if at in kept else text_width(words[at])
        if room < 0 and kept:
            break
        kept.add(at)
    return kept
