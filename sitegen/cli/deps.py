"""`sitegen deps`."""

from typing import Any

import click

from sitegen.cli.flags import options_from, project_flags, quiet_flag, with_global_flags


@with_global_flags
@click.command()
@project_flags
@quiet_flag
@click.option("--upgrade", is_flag=True, help="Choose the newest allowed versions, whatever the lock says.")
@click.option("--lock", "lock_only", is_flag=True, help="Write package-lock.yml and install nothing.")
@click.option("--add-package", metavar="NAME@VERSION", help="Add a package to packages.yml first.")
@click.option(
    "--source",
    type=click.Choice(["hub", "git", "local"]),
    default="hub",
    show_default=True,
    help="Where the added package comes from.",
)
def deps(
    upgrade: bool, lock_only: bool, add_package: str | None, source: str, quiet: bool, **flags: Any
) -> None:
    """Install the packages that packages.yml names."""
    from sitegen.api import deps as api
    from sitegen.cli.terminal import Terminal

    terminal = Terminal(quiet)
    packages = api.deps(
        options_from(flags),
        terminal,
        upgrade=upgrade,
        lock_only=lock_only,
        add_package=add_package,
        source=source,
    )
    for package in packages:
        terminal.note(f"{'Locked' if lock_only else 'Installed'} {package}.")
    if not packages:
        terminal.note("The project declares no packages.")
