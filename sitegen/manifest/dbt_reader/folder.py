"""Reading one folder of dbt's artifacts."""

from dataclasses import dataclass
from graphlib import CycleError
from pathlib import Path

from sitegen.errors import SitegenError
from sitegen.manifest.dbt_reader.evidence import add_evidence, fingerprint_of, vars_around
from sitegen.manifest.dbt_reader.known_secrets import withhold_known_secrets
from sitegen.manifest.dbt_reader.manifest_file import parse_manifest
from sitegen.manifest.dbt_reader.project_files import ProjectFiles
from sitegen.manifest.dbt_reader.provenance import Provenance, Reads
from sitegen.manifest.dbt_reader.runs import RecordedRun, read_freshness, read_run_results
from sitegen.manifest.dbt_reader.tables import CatalogFile, read_catalog
from sitegen.manifest.graph import Graph
from sitegen.manifest.nodes import Manifest
from sitegen.manifest.reach import MacroReach


@dataclass(frozen=True, kw_only=True)
class Folder:
    path: Path
    manifest: Manifest
    generated_at: float
    code: dict[str, str]  # compiled SQL
    reads: dict[str, Reads]
    catalog: CatalogFile | None
    built: RecordedRun | None
    checked: RecordedRun | None
    shows_yaml: bool


def read_folder(folder: Path) -> Folder:
    declared = parse_manifest(_manifest_in(folder))
    manifest = declared.manifest
    catalog = read_catalog(path) if (path := folder / "catalog.json").exists() else None
    built = read_run_results(path) if (path := folder / "run_results.json").exists() else None
    checked = read_freshness(path) if (path := folder / "sources.json").exists() else None
    files = ProjectFiles(folder, manifest, declared.generated_at, built.cli_vars if built else None)
    manifest.written_vars = files.written_vars
    reach = MacroReach(manifest)
    reads = _analyze_nodes(manifest, reach, files, folder)
    if built and declared.generated_at > built.finished_at:  # a later command, whose `--vars` are not known
        for key, sql in declared.compiled_code.items():
            if Reads.VARS in reads.get(key, Reads.NOTHING) and sql != built.compiled_code.get(key):
                reads[key] |= Reads.ENVIRONMENT
    for recorded in filter(None, [built, checked]):
        add_evidence(recorded, manifest, declared.compiled_code, declared.parsed_at, reads)
    if built and files.settings_were_saved_since(built.finished_at):
        for result in built.run.results:
            if vars_around(manifest.nodes[result.unique_id], reach):
                result.fingerprint = ""
    # `dbt source freshness` writes a manifest with no SQL. The run's own is right for what is unedited.
    unedited = {
        result.unique_id
        for result in (built.run.results if built else ())
        if result.fingerprint == manifest.nodes[result.unique_id].fingerprint
    }
    ran = {
        key: sql
        for key, sql in (built.compiled_code.items() if built else ())
        if key in unedited or (built and declared.parsed_at.get(key, float("inf")) <= built.finished_at)
    }
    return Folder(
        path=folder,
        manifest=manifest,
        generated_at=declared.generated_at,
        code=ran | declared.compiled_code,
        reads=reads,
        catalog=catalog,
        built=built,
        checked=checked,
        shows_yaml=files.shows_yaml,
    )


def _manifest_in(folder: Path) -> Path:
    if (folder / "manifest.json").exists():
        return folder / "manifest.json"
    hint = "`dbt compile` or `dbt docs generate` writes it, in the project's target folder."
    if folder.is_file():
        raise SitegenError("This is a file.", str(folder), hint=f"Give its folder: {folder.parent}")
    if (folder / "target/manifest.json").exists():
        hint = f"Did you mean '{folder / 'target'}'?"
    cause = "There is no manifest.json in this folder." if folder.is_dir() else "There is no such folder."
    raise SitegenError(cause, str(folder), hint=hint)


def _analyze_nodes(
    manifest: Manifest, reach: MacroReach, files: ProjectFiles, folder: Path
) -> dict[str, Reads]:
    """Set each node's fingerprint and environment keys, which dbt does not record. Return what each reads."""
    try:
        order = Graph(manifest).in_order()
    except CycleError as error:
        cause = f"The nodes form a cycle: {' -> '.join(error.args[1])}."
        raise SitegenError(cause, str(folder / "manifest.json"), hint="Remove one of these refs.") from None
    provenance = Provenance(manifest, reach, files)
    reads = {}
    for node_id in order:
        node = manifest.nodes[node_id]
        reads[node_id] = provenance.analyze(node)
        node.fingerprint = fingerprint_of(node, reach, manifest.nodes, files)
        if node.test_metadata and node.environment_keys:
            # dbt pastes the rendered config into a generic test's code.
            node.raw_code = node.raw_code.partition("{{ config(")[0]
    provenance.scrub(manifest)
    if not files.found:
        withhold_known_secrets(manifest)
    if any(node.environment_keys for node in manifest.nodes.values()):
        reads |= {key: each | Reads.ENVIRONMENT for key, each in reads.items() if Reads.GRAPH in each}
    return reads
