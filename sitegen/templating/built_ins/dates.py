"""Lists of days, for models that loop over partitions."""

from datetime import datetime, timedelta

from sitegen.errors import SitegenError
from sitegen.templating.context import Context


def convert_datetime(context: Context, date_str: str, date_fmt: str) -> datetime:
    return datetime.strptime(date_str.strip(), date_fmt)


def dates_in_range(
    context: Context,
    start_date_str: str,
    end_date_str: str | None = None,
    in_fmt: str = "%Y%m%d",
    out_fmt: str | None = "%Y%m%d",
) -> list[str | datetime]:
    first = convert_datetime(context, start_date_str, in_fmt)
    last = convert_datetime(context, end_date_str or start_date_str, in_fmt)
    if last < first:
        raise SitegenError(f"The range of dates ends ({end_date_str}) before it starts ({start_date_str}).")
    days = [first + timedelta(count) for count in range((last - first).days + 1)]
    return [day.strftime(out_fmt) if out_fmt else day for day in days]


def partition_range(
    context: Context, raw_partition_date: object, date_fmt: str = "%Y%m%d"
) -> list[str | datetime]:
    first, _, last = str(raw_partition_date).partition(",")
    return dates_in_range(context, first, last, date_fmt)


def py_current_timestring(context: Context) -> str:
    context.invocation.templates.mark_varied()
    return datetime.now().strftime("%Y%m%d%H%M%S%f")


MACROS = (convert_datetime, dates_in_range, partition_range, py_current_timestring)
