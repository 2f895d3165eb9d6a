"""Reading a node's Jinja without rendering it, since one render under one target skips some branches."""

import re
from functools import cache

from sitegen.manifest.functions import behaviour_of, functions_called
from sitegen.manifest.nodes import Manifest, Node
from sitegen.manifest.reach import MacroReach

_VARS = re.compile(r"\bvar\s*\(|\b(config|model)\s*\.\s*\w")
_EXTERNAL_STATE = re.compile(
    r"env_var|target\s*[.\[]|run_started_at|invocation_|modules\.|flags\.|graph\s*[.\[]|run_query|load_re"
    r"|statement\s*\(|get_columns_in_|adapter\.(?!dispatch|quote|type)"
)
_CLOCK = re.compile(r"\.\s*(now|utcnow|today)\s*\(")
_BUILT_INS = re.compile(r"\bdbt\s*\.\s*\w")
_COMMENT = re.compile(r"\{#.*?#\}", re.DOTALL)
_CONDITION = re.compile(r"\{%[-+]?\s*(if|elif|endif)\b(.*?)[-+]?%\}", re.DOTALL)
_CONFIG_CALL = re.compile(r"\{\{[-+]?\s*config\s*\(.*?\)\s*[-+]?\}\}", re.DOTALL)
_TARGET = re.compile(r"\btarget\s*[.\[]")
_VARYING = re.compile(r"\b(target|env_var|var|flags)\b")


class SourceCode:
    def __init__(self, manifest: Manifest) -> None:
        self._reach, self._nodes = MacroReach(manifest), manifest.nodes
        self._branches = cache(_branches)  # many nodes call one macro
        # The project's own rules for where tables go.
        self.naming = sorted(
            macro.macro_sql.split()
            for macro in manifest.macros.values()
            if macro.name in ("generate_schema_name", "generate_database_name")
            and macro.package_name == manifest.project_name
        )
        self._building = self._reach.building

    def overrides(self) -> dict[str, list[str]]:
        """Return the code, with all that it calls, of each macro that replaces a step of building."""
        return {
            f"{each.package_name}.{each.name}": self.with_macros(each.macro_sql)
            for each in self._building.overrides
        }

    def of(self, node: Node) -> list[str]:
        """Return the node's code, then that of the macros and functions that it calls, but not dbt's own."""
        macros = (macro.macro_sql for macro in self._reach.of(node) if not self._reach.is_built_in(macro))
        # dbt keeps a file's line endings, and cuts a macro out at a slightly different place.
        own = [code.strip().replace("\r\n", "\n") for code in (node.raw_code, *macros)]
        if node.resource_type == "function" and not node.environment_keys:
            own.append(str(behaviour_of(node)))
        return own + [code for function in functions_called(node, self._nodes) for code in self.of(function)]

    def with_macros(self, code: str) -> list[str]:
        return self.of(
            Node(unique_id=code, resource_type="operation", name="", package_name="", raw_code=code)
        )

    def materialization(self, node: Node) -> list[str]:
        """Return the code of the custom materialization or strategy that builds the node, if any."""
        found = (macro.macro_sql for macro in self._building.materializing(node))
        return [code for sql in sorted(found) for code in self.with_macros(sql)]

    def branches(self, node: Node) -> list[str]:
        """Return the branches that depend on the target or vars, and the `is_incremental()` conditions."""
        return [branch for code in self.of(node) if "endif" in code for branch in self._branches(code)]

    def reads_vars(self, node: Node) -> bool:
        return any(map(_VARS.search, self.of(node)))

    def reads_external_state(self, node: Node) -> bool:
        """Whether its SQL depends on the target, the clock, the environment or the warehouse."""
        return any(map(_EXTERNAL_STATE.search, self.of(node)))

    def reads_the_clock(self, node: Node) -> bool:
        """Other than through `run_started_at`, which review holds still."""
        return any("datetime" in code and _CLOCK.search(code) for code in self.of(node))

    def calls_built_ins(self, node: Node) -> bool:
        return any(map(_BUILT_INS.search, self.of(node)))


def varying_configs(node: Node) -> list[str]:
    """Return the configs, as written, whose values depend on the target."""
    written = [f"{key}={value}" for key, value in sorted(node.unrendered_config.items())]
    calls = ["".join(call.split()) for call in _CONFIG_CALL.findall(node.raw_code)]
    return [text for text in (*written, *calls) if _TARGET.search(text)]


def hooks_of(node: Node) -> dict[str, str]:
    """Return the code of the node's pre-hook and post-hook."""
    hooks = {"pre-hook": node.config.pre_hooks, "post-hook": node.config.post_hooks}
    return {key: "\n".join(str(hook.get("sql")) for hook in each) for key, each in hooks.items() if each}


def contains_word(code: str, name: str) -> bool:
    """Whether the code has `name` as a whole word outside Jinja comments."""
    return bool(name and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", _COMMENT.sub("", code), re.IGNORECASE))


def _branches(code: str) -> list[str]:
    code, found = _COMMENT.sub("", code), []
    depth, outermost = 0, None  # the depth and the start of the open branch that varies
    for tag in _CONDITION.finditer(code):
        depth += tag[1] == "if"
        if outermost is None and _VARYING.search(tag[2]):
            outermost = depth, tag.start()
        elif "is_incremental" in tag[2]:
            found.append(tag[2])
        if tag[1] == "endif":
            if outermost and outermost[0] == depth:
                found.append(code[outermost[1] : tag.start()])
                outermost = None
            depth -= 1
    return [re.sub(r"\{[{%][-+]?|[-+]?[%}]\}", " ", branch).replace('"', "'") for branch in found]
