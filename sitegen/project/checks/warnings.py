"""Warnings about settings that have no effect, deprecated models, and macros that are wrongly described."""

from collections.abc import Iterator
from datetime import datetime

from sitegen.errors import SitegenError, did_you_mean
from sitegen.manifest.macro_calls import parameter_names
from sitegen.manifest.nodes import Manifest
from sitegen.project.checks import spelling
from sitegen.project.checks.unused import unused_settings
from sitegen.project.nodes import configs
from sitegen.project.settings.package import Package
from sitegen.project.settings.project import Project
from sitegen.project.yaml_entry import ErrorCollector, YamlEntry
from sitegen.templating.flags import Flags
from sitegen.templating.invocation import Warnings


def report_warnings(
    manifest: Manifest,
    project: Project,
    flags: Flags,
    warnings: Warnings,
    collector: ErrorCollector,
    ignored_keys: list[str],
) -> None:
    unused = (("UnusedResourceConfigPath", warning) for warning in _unused_paths(manifest, project.own))
    arguments = _wrong_macro_arguments(manifest) if flags.validate_macro_args else ()
    for kind, warning in [*unused, *_deprecations(manifest), *arguments]:
        with collector.at(project.own.settings.path):
            warnings.warn(kind, warning)
    # In dbt these stay warnings even under --warn-error.
    if not warnings.is_silenced("CustomKeyInObjectDeprecation"):
        settings = [*spelling.ignored_settings(manifest, project), *unused_settings(manifest, project)]
        for text in [*map(str, settings), *ignored_keys]:
            warnings.progress.warn(text)


def _unused_paths(manifest: Manifest, root: Package) -> Iterator[SitegenError]:
    nodes = [*manifest.nodes.values(), *manifest.disabled]
    for kind in configs.DEFAULTS.keys() - {"operation", "analysis"}:
        if section := configs.folder_section(root.settings, kind):
            kinds = (kind, "operation") if kind == "model" else (kind,)
            fqns = [node.fqn for node in nodes if node.resource_type in kinds]
            yield from _unused_below(YamlEntry(section, root.settings.path), fqns, kind.replace("_", " "))


def _unused_below(level: YamlEntry, fqns: list[list[str]], kind: str) -> Iterator[SitegenError]:
    folders = [key for key, value in level.values.items() if isinstance(value, dict) and str(key)[:1] != "+"]
    below: dict[str, list[list[str]]] = {}
    for fqn in filter(None, fqns) if folders else ():
        below.setdefault(fqn[0], []).append(fqn[1:])
    for name in folders:
        if name in below:
            yield from _unused_below(level.child(name), below[name], kind)
        elif level.values[name]:
            hint = (
                f"If it is a config, write `+{name}`."
                if name in spelling.CONFIGS
                else did_you_mean(str(name), below)
            )
            yield level.error(f"The settings under '{name}' apply to no {kind}.", name, hint)


def _wrong_macro_arguments(manifest: Manifest) -> Iterator[tuple[str, SitegenError]]:
    for macro in manifest.macros.values():
        if macro.arguments and macro.patch_path and macro.package_name == manifest.project_name:
            described, taken = [each["name"] for each in macro.arguments], parameter_names(macro.macro_sql)
            if described != taken:
                cause = (
                    f"'{macro.name}' takes ({', '.join(taken)}), but this describes ({', '.join(described)})."
                )
                yield "InvalidMacroAnnotation", SitegenError(cause, macro.patch_path.partition("://")[2])


def _deprecations(manifest: Manifest) -> Iterator[tuple[str, SitegenError]]:
    models, now = manifest.of_type("model"), datetime.now().astimezone()
    dates = {m.unique_id: datetime.fromisoformat(m.deprecation_date) for m in models if m.deprecation_date}
    for model in models if dates else ():
        if model.unique_id in dates and dates[model.unique_id] < now:
            cause = f"'{model.display_name}' is past its `deprecation_date`."
            yield "DeprecatedModel", SitegenError(cause, model.properties_path, model.patch_line)
        for key in filter(dates.__contains__, model.depends_on.nodes):
            cause = f"Its parent '{manifest.nodes[key].display_name}' is deprecated from {dates[key].date()}."
            kind = "DeprecatedReference" if dates[key] < now else "UpcomingReferenceDeprecation"
            yield kind, SitegenError(cause, model.original_file_path)
