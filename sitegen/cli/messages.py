"""`sitegen docs messages`."""

from pathlib import Path

import click

from sitegen.plurals import counted


@click.command()
@click.argument("catalogs", nargs=-1, required=True, type=click.Path(dir_okay=False, path_type=Path))
def messages(catalogs: tuple[Path, ...]) -> None:
    """Create or update a translation, such as my_theme/locales/de.po."""
    from sitegen.site.language.extraction import update_catalog

    for path in catalogs:
        total, untranslated = update_catalog(path)
        click.echo(f"{path}: {counted(total, 'message')}, {untranslated:,} to translate.")
