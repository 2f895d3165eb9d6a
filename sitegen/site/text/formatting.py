"""Numbers, times, lists and names, as the current language writes them."""

import re
import time
from collections.abc import Iterable
from datetime import UTC, datetime

from markupsafe import Markup, escape

from sitegen.site.language.messages import _, cached_by_language, current_language, ngettext, number, pgettext

_UNBROKEN = 16
_KOREAN, _JAPANESE = re.compile("[가-힣]"), re.compile("[ぁ-ヿ]")


def join_list(items: Iterable[str]) -> str:
    return pgettext("between the items of a list", ", ").join(items)


def join_sentences(sentences: Iterable[str]) -> str:
    """A full-width stop holds its own space."""
    pieces = [text if text.endswith("。") else f"{text} " for text in sentences if text]
    return "".join(pieces).removesuffix(" ")


def full_stop(statement: str) -> str:
    """The result is markup if the statement is."""
    return statement + pgettext("ends a sentence", ".")


def breakable(name: str) -> Markup:
    """Let a long name wrap after its underscores."""
    return Markup("_<wbr>").join(name.split("_")) if len(name) > _UNBROKEN else escape(name)


def duration(seconds: float) -> str:
    """To about two figures: `40 ms`, `1.5 s`, `3 min`, `26 h`, `4.5 days`."""
    if seconds < 0.9995:
        return _("{number} ms", number=round(max(seconds, 0) * 1000))
    if seconds < 120:
        return _("{number} s", number=_two_figures(seconds))
    if seconds < 3600:
        return _("{number} min", number=_two_figures(seconds / 60))
    if seconds < 172800 and seconds != 86400:
        return _("{number} h", number=_two_figures(seconds / 3600))
    days = seconds / 86400
    return ngettext("{count} day", "{count} days", round(days), count=_two_figures(days))


def size(byte_count: float) -> str:
    for unit in ("B", "kB", "MB", "GB", "TB"):
        if byte_count < 1000 or unit == "TB":
            break
        byte_count /= 1000
    return f"{_two_figures(byte_count)} {unit}"


def percent(value: float | None) -> str:
    """Round down, so that only complete coverage shows as 100%."""
    return "–" if value is None else f"{int(value)}%"


def moment(at: float) -> Markup:
    """A time that the browser turns into `3 hours ago`."""
    return _time(int(at), "")


def date(at: float) -> Markup:
    """A time that stays as it is written."""
    return _time(int(at), " data-fixed")


@cached_by_language
def _time(at: int, attribute: str) -> Markup:
    return Markup('<time datetime="{}"{}>{}</time>').format(timestamp(at), attribute, time_text(at))


def timestamp(at: float) -> str:
    """For programs."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(at))


def time_text(at: float) -> str:
    return f"{day_text(at)} {time.strftime('%H:%M', time.gmtime(at))} UTC"


def day_text(at: float) -> str:
    """`2025-01-31` in English, whose readers order a date in several ways. `2025년 1월 31일` in Korean."""
    day, code = datetime.fromtimestamp(at, UTC).date(), current_language().code
    if code == "en":
        return day.isoformat()
    from babel.dates import format_date

    return format_date(day, "long", code)


def type_name(name: str) -> str:
    """Lower-case a type, unless it holds field names or enum values."""
    return name if re.search(r"[(<].*[^\d\s,()]", name) else name.lower()


def language_of(text: str) -> str:
    """Detect Korean or Japanese, which need a `lang` attribute for line breaking and glyph choice."""
    if text.isascii():
        return ""
    return "ko" if _KOREAN.search(text) else "ja" if _JAPANESE.search(text) else ""


def _two_figures(value: float) -> str:
    return number(value, 0 if value >= 9.95 or round(value, 1) % 1 == 0 else 1)
