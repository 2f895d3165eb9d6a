"""`sitegen docs serve`."""

import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sitegen.cli.flags import FOLDER, offline_flag, options_from, project_flags, quiet_flag, with_global_flags
from sitegen.errors import SitegenError
from sitegen.plurals import counted

if TYPE_CHECKING:
    from sitegen.cli.terminal import Terminal
    from sitegen.pipeline.options import Options
    from sitegen.site.serving.live import LiveState


@with_global_flags
@click.command()
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8080, show_default=True, help="0 takes any free port."
)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--browser/--no-browser", default=True, help="Whether to open the site in a browser.")
@click.option("--output", type=FOLDER, help="Where the site is, if not in target/site.")
@click.option("--watch", is_flag=True, help="Generate the site, and again whenever a file is saved.")
@offline_flag
@project_flags
@quiet_flag
def serve(
    port: int, host: str, browser: bool, output: Path | None, watch: bool, quiet: bool, **given: Any
) -> None:
    """Show the catalog in a browser."""
    from sitegen.api.serve import serving
    from sitegen.cli.terminal import Terminal
    from sitegen.pipeline.paths import site_folder
    from sitegen.site.serving.live import LiveState

    options = options_from(given)
    folder = site_folder(options, output)
    live = LiveState() if watch else None
    terminal = Terminal(quiet)
    with suppress(KeyboardInterrupt), serving(folder, host=host, port=port, live=live) as server:
        terminal.output(f"Serving the catalog at {server.url} (Ctrl-C stops it)")
        if not server.bound_to.is_loopback:
            terminal.warn("Anyone who can reach this machine can read the catalog.")
        if live:
            _watch(options, live, folder, terminal, server.url if browser else None)
        elif browser:
            _open_browser(server.url)
        while True:
            time.sleep(3600)


def _watch(
    options: "Options", live: "LiveState", folder: Path, terminal: "Terminal", to_open: str | None
) -> None:
    from sitegen.api.watch import watch

    attempts = watch(options, live, folder, terminal)
    while True:
        with terminal:  # leaving it takes the progress bar away
            attempt = next(attempts)
        if not isinstance(attempt, SitegenError):
            terminal.summarise(attempt.outcome, with_time=False)
            source = ", from a trial on a copy of the database" * attempt.facts.from_trial
            terminal.note(
                f"Updated {counted(attempt.site.rendered, 'page')} at {time.strftime('%H:%M:%S')}{source}"
            )
        else:
            terminal.say(f"Error: {attempt}", is_error=True)
        if to_open:
            _open_browser(to_open)
            to_open = None


def _open_browser(url: str) -> None:
    """From a thread, since a browser that runs in the terminal does not return until it is closed."""
    import webbrowser

    threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
