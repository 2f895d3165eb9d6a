"""Counts in English."""


def counted(count: int, noun: str) -> str:
    """`1 row`, `2,096 rows`."""
    return f"{count:,} {noun}{'s' * (count != 1)}"
