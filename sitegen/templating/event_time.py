"""Periods of event time, for microbatches and for `--sample`."""

from datetime import UTC, datetime, timedelta

from sitegen.errors import SitegenError
from sitegen.templating.flags import Flags
from sitegen.yamlfile import parse_yaml

SIZES = ("hour", "day", "month", "year")
Window = tuple[datetime, datetime]  # the end is exclusive


def moment_of(value: object) -> datetime:
    try:
        moment = datetime.fromisoformat(str(value))
    except ValueError:
        raise SitegenError(f"'{value}' is not a date or time such as 2024-01-31.") from None
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def period(moment: datetime, size: str, offset: int = 0) -> datetime:
    """Return the start of the period that contains `moment`, moved by `offset` periods."""
    hour = moment.replace(minute=0, second=0, microsecond=0)
    if size == "hour":
        return hour + timedelta(hours=offset)
    if size == "day":
        return hour.replace(hour=0) + timedelta(days=offset)
    months = moment.year * 12 + (moment.month - 1 + offset if size == "month" else offset * 12)
    return datetime(months // 12, months % 12 + 1, 1, tzinfo=UTC)


def sample_window(flags: Flags, now: datetime) -> Window | None:
    if not (text := flags.sample):
        return None
    match parse_yaml(text, "--sample"), text.lower().removesuffix("s").split():
        case {"start": start, "end": end}, _:
            return moment_of(start), moment_of(end)
        case _, [count, size] if count.isdecimal() and size in SIZES:
            start = period(now, size, -int(count))
            return min(start + (now - period(now, size)), period(start, size, 1)), now
    hint = "Give a span such as '3 days', or \"{start: 2024-01-01, end: 2024-02-01}\"."
    raise SitegenError(f"--sample cannot read '{text}'.", hint=hint)
