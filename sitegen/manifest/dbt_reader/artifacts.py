"""Reading a folder of dbt's artifacts into Facts, with notes on what is missing from it."""

import hashlib
from graphlib import CycleError
from pathlib import Path

import msgspec

from sitegen.errors import SitegenError
from sitegen.manifest.dbt_reader.manifest_file import ParsedManifest, parse_manifest
from sitegen.manifest.dbt_reader.project_files import ProjectFiles
from sitegen.manifest.dbt_reader.provenance import Provenance, Reads
from sitegen.manifest.dbt_reader.runs import RecordedRun, read_freshness, read_run_results
from sitegen.manifest.dbt_reader.tables import read_tables
from sitegen.manifest.graph import Graph
from sitegen.manifest.nodes import Manifest, Node
from sitegen.manifest.reach import MacroReach
from sitegen.manifest.results import Compiled, Facts, threshold_seconds

NOT_COMPILED = "dbt did not compile it. Run `dbt compile`."
_UNSEEN_YAML = (
    "partial_parse.msgpack is missing, so a description or `meta` value that came from `env_var` cannot be "
    "told apart, and is published. `dbt parse` writes it."
)
_KEEP_RESULTS = "Copy it aside after `dbt build` and put it back, or run `dbt docs generate --no-compile`."


def read_artifacts(folder: Path) -> Facts:
    return read_artifacts_with_notes(folder)[0]


def read_artifacts_with_notes(folder: Path) -> tuple[Facts, list[str]]:
    """Each note says what the site will lack, and which dbt command supplies it."""
    declared = parse_manifest(_manifest_in(folder))
    manifest = declared.manifest
    tables = read_tables(path) if (path := folder / "catalog.json").exists() else None
    built = read_run_results(path) if (path := folder / "run_results.json").exists() else None
    checked = read_freshness(path) if (path := folder / "sources.json").exists() else None
    files = ProjectFiles(folder, manifest)
    reads = _analyze_nodes(manifest, files, folder)

    facts = Facts(manifest=manifest, generated_at=declared.generated_at)
    if tables:
        facts.tables = {key: table for key, table in tables[0].items() if key in manifest.nodes} or None
    if built and built.run.trial:
        facts.trial_id = built.run.run_id
    _add_compiled(facts, _compiled_code(declared, built), reads)
    for recorded in sorted(filter(None, [built, checked]), key=lambda recorded: recorded.finished_at):
        _add_results(facts, recorded, reads)
    notes = [
        _note_on_sql(facts),
        _note_on_catalog(facts, tables[1] if tables else None),
        _note_on_results(facts, built),
        _note_on_freshness(facts, checked),
        None if files.shows_yaml else _UNSEEN_YAML,
    ]
    return facts, [note for note in notes if note]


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


def _analyze_nodes(manifest: Manifest, files: ProjectFiles, folder: Path) -> dict[str, Reads]:
    """Set each node's fingerprint and environment keys, which dbt does not record. Return what each reads."""
    try:
        order = Graph(manifest).in_order()
    except CycleError as error:
        cause = f"The nodes form a cycle: {' -> '.join(error.args[1])}."
        raise SitegenError(cause, str(folder / "manifest.json"), hint="Remove one of these refs.") from None
    reach = MacroReach(manifest)
    provenance = Provenance(manifest, reach, files)
    reads = {}
    for node_id in order:
        node = manifest.nodes[node_id]
        reads[node_id] = provenance.analyze(node)
        node.fingerprint = _fingerprint(node, reach)
        if node.test_metadata and node.environment_keys:
            # dbt pastes the rendered config into a generic test's code.
            node.raw_code = node.raw_code.partition("{{ config(")[0]
    provenance.scrub(manifest)
    return reads


def _fingerprint(node: Node, reach: MacroReach) -> str:
    macros = [macro.macro_sql for macro in reach.of(node) if not reach.is_built_in(macro)]
    config = {key: value for key, value in node.config.items() if key not in ("meta", "tags", "docs")}
    inputs = [node.raw_code, node.checksum, config, node.test_metadata, node.freshness, macros]
    return hashlib.blake2b(msgspec.json.encode(inputs, order="sorted"), digest_size=8).hexdigest()


def _compiled_code(declared: ParsedManifest, built: RecordedRun | None) -> dict[str, str]:
    """Return each node's SQL. `dbt source freshness` writes a manifest without it, so fall back on the
    last run's SQL for nodes that have not changed since.
    """
    if built is None:
        return declared.compiled_code
    unchanged = {key for key, moment in declared.parsed_at.items() if moment <= built.finished_at}
    return {key: sql for key, sql in built.compiled_code.items() if key in unchanged} | declared.compiled_code


def _add_compiled(facts: Facts, code: dict[str, str], reads: dict[str, Reads]) -> None:
    for node_id, node in facts.manifest.nodes.items():
        if sql := code.get(node_id):
            facts.compiled[node_id] = Compiled(
                sql=sql,
                incremental=node.materialized == "incremental" and (node.relation_name or "\0") in sql,
                read_environment=Reads.ENVIRONMENT in reads[node_id],
                read_rows=Reads.ROWS in reads[node_id],
                guessed=_guessed(node, facts) if Reads.COLUMNS in reads[node_id] else None,
            )
        elif node.resource_type in ("model", "snapshot", "test", "analysis"):
            facts.not_compiled[node_id] = NOT_COMPILED


def _guessed(node: Node, facts: Facts) -> str | None:
    if facts.tables is None:
        return None
    for parent in filter(None, map(facts.manifest.nodes.get, node.depends_on.nodes)):
        if parent.has_relation and parent.unique_id not in facts.tables:
            return f"It may have asked for the columns of {parent.display_name}, which was not built."
    return None


def _add_results(facts: Facts, recorded: RecordedRun, reads: dict[str, Reads]) -> None:
    run, nodes = recorded.run, facts.manifest.nodes
    # dbt 2 reports ephemeral models as skipped.
    run.results = [r for r in run.results if r.unique_id in nodes and not nodes[r.unique_id].is_ephemeral]
    for result in run.results:
        node = nodes[result.unique_id]
        changed = _changed_since(recorded, node, facts.compiled.get(node.unique_id), reads[node.unique_id])
        result.fingerprint = "earlier" if changed else node.fingerprint
        facts.results[result.unique_id] = result
    if run.results:
        facts.runs.append(run)


def _changed_since(recorded: RecordedRun, node: Node, compiled: Compiled | None, reads: Reads) -> bool:
    """Whether the node was edited after this result. The artifacts may come from different commands."""
    if criteria := recorded.criteria.get(node.unique_id):
        return _thresholds(criteria) != _thresholds(node.freshness or {})
    ran = recorded.compiled_code.get(node.unique_id)
    varies = reads & (Reads.ROWS | Reads.COLUMNS | Reads.MOMENT) or node.config.batch_size
    return bool(ran and compiled and not varies and ran.split() != compiled.sql.split())


def _thresholds(freshness: dict[str, dict[str, object] | None]) -> list[float | None]:
    return [threshold_seconds(freshness.get(key)) for key in ("warn_after", "error_after")]


def _note_on_sql(facts: Facts) -> str | None:
    models = facts.manifest.of_type("model")
    missing = sum(model.unique_id in facts.not_compiled for model in models)
    if not missing:
        return None
    return (
        f"manifest.json has no compiled SQL for {missing} of {len(models)} models, so their columns "
        "cannot be traced. `dbt compile` or `dbt docs generate` adds it."
    )


def _note_on_catalog(facts: Facts, errors: int | None) -> str | None:
    if facts.tables is None:
        problem = "is missing" if errors is None else "lists none of the manifest's relations"
        return (
            f"catalog.json {problem}, so column types are unknown and `select *` may not be traced. "
            "`dbt docs generate` writes it (with dbt 2, `dbt compile --write-catalog`)."
        )
    if errors:
        return "dbt met errors while it wrote catalog.json, so it may lack relations. See dbt's log."
    return None


def _note_on_results(facts: Facts, built: RecordedRun | None) -> str | None:
    not_run = "so models and tests show as not run."
    if built is None:
        return f"run_results.json is missing, {not_run} `dbt build` writes it."
    if built.dry_command:
        return f"run_results.json was left by `dbt {built.dry_command}`, {not_run} {_KEEP_RESULTS}"
    tests = [test.unique_id for test in facts.manifest.of_type("test")]
    if tests and not any(test in facts.results for test in tests):
        return "run_results.json holds no test results, so tests show as not run. `dbt build` runs them."
    return None


def _note_on_freshness(facts: Facts, checked: RecordedRun | None) -> str | None:
    sources = facts.manifest.of_type("source")
    if checked or not any(any(_thresholds(source.freshness or {})) for source in sources):
        return None
    return "sources.json is missing, so freshness shows as not checked. `dbt source freshness` writes it."
