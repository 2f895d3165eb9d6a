"""The table of results."""

from benchmarks.measure import Cost


class Report:
    """Prints each row as it is measured."""

    def __init__(self) -> None:
        self.missed: list[str] = []

    def section(self, title: str) -> None:
        print(
            f"\n{title}\n\n| Work | sitegen | Compared with | Ratio | Target |\n|---|---|---|---|---|",
            flush=True,
        )

    def row(
        self, work: str, ours: Cost, other: str = "", ratio: str = "", target: str = "", holds: bool = True
    ) -> None:
        self.missed += [work] * (not holds)
        verdict = target and f"{target}: {'met' if holds else 'MISSED'}"
        print(f"| {work} | {shown(ours)} | {other} | {ratio} | {verdict} |", flush=True)

    def faster(self, work: str, ours: Cost, name: str, theirs: Cost, times: float | None = None) -> None:
        ratio = theirs.seconds / ours.seconds
        target = f"{times}x" if times else ""
        self.row(
            work, ours, f"{name}, {shown(theirs)}", f"{ratio:.1f}x as fast", target, ratio >= (times or 0)
        )

    def within(self, work: str, ours: Cost, name: str, theirs: Cost, times: float) -> None:
        ratio = ours.seconds / theirs.seconds
        self.row(
            work,
            ours,
            f"{name}, {shown(theirs)}",
            f"{ratio:.2f}x the time",
            f"at most {times}x",
            ratio <= times,
        )


def shown(cost: Cost) -> str:
    memory = f", {cost.megabytes:,.0f} MB" if cost.seconds > 0.5 and cost.megabytes else ""
    return f"{cost.seconds:.{2 if cost.seconds < 10 else 1}f} s{memory}"
