"""The columns that relations had when a warehouse was last read."""

from contextlib import suppress

from sitegen.catalog.diff.baseline import Baseline
from sitegen.catalog.diff.built_tables import built_tables
from sitegen.errors import SitegenError
from sitegen.manifest.history.records import History
from sitegen.manifest.nodes import Manifest
from sitegen.manifest.results import Table
from sitegen.manifest.source_places import is_at, place_of
from sitegen.pipeline.paths import Paths


def last_seen_tables(
    paths: Paths, manifest: Manifest, earlier: History | Baseline | None = None
) -> dict[str, Table]:
    """From the target folder's catalog.json, or else from `earlier`.

    What was seen of a source counts only while the source points to the same table.
    """
    if isinstance(earlier, Baseline):
        later = _in_catalog(paths, manifest, earlier.seen_at) if earlier.seen_at else {}
        # Both sides must know the columns of the same relations, or their lineage would differ.
        built = {key for key, old in earlier.nodes.items() if old.is_built and old.shows_all_columns}
        return built_tables(earlier, manifest) | {key: later[key] for key in later if key in built}
    return (_in_history(earlier, manifest) if earlier else {}) | _in_catalog(paths, manifest)


def _in_history(history: History, manifest: Manifest) -> dict[str, Table]:
    recorded = {key: next(reversed(each.columns.values()), []) for key, each in history.series.items()}
    for source in manifest.of_type("source"):
        if columns := recorded.get(source.unique_id):
            place = columns[0].place  # which a history from 0.2.0 lacks
            if (place != place_of(source)) if place else (source.alias != source.name):
                del recorded[source.unique_id]
    return {key: Table(kind="table", columns=columns) for key, columns in recorded.items() if columns}


def _in_catalog(paths: Paths, manifest: Manifest, newer_than: float = 0) -> dict[str, Table]:
    from sitegen.manifest.dbt_reader.tables import read_catalog

    with suppress(SitegenError):  # there is none, or it is damaged
        catalog = read_catalog(paths.target / "catalog.json")
        if not newer_than or catalog.run.started_at > newer_than:
            moved = {
                source.unique_id
                for source in manifest.of_type("source")
                if (place := catalog.places.get(source.unique_id)) and not is_at(source, *place)
            }
            return {key: table for key, table in catalog.tables.items() if table.columns and key not in moved}
    return {}
