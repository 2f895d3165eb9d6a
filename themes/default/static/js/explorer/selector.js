// dbt's node selection syntax. tests/browsing/selector_cases.txt keeps it in step with `sitegen ls`.
"use strict";

/** @typedef {(node: GraphNode) => boolean} NodeTest */

class SelectorError extends Error {}

/** @type {(text: string) => SelectorError} */
const tooManyDots = (text) => new SelectorError(_("“{text}” has too many dots.", { text }));

const CRITERION = /^(@)?(?:(\d*)\+)?(?:([\w.]+):)?(.*?)(?:\+(\d*))?$/;
const WILDCARD = /[*?[\]]/;

/**
 * A shell pattern as a regular expression's source. In a path, `*` stays within one folder.
 * @param {string} pattern
 * @param {boolean} isPath
 */
function globSource(pattern, isPath) {
  const any = isPath ? "[^/]" : ".";
  return pattern.replace(/\*\*\/|\*+|\?|\[(!?)(.[^\]]*)\]|[^\w/]/gsu, (token, negated, members) => {
    if (members) return `[${negated ? "^" : ""}${members.replace(/[\\\]^]/g, "\\$&")}]`;
    if (token === "**/") return isPath ? "(?:.*/)?" : ".*/";
    if (token === "?") return any;
    return token[0] === "*" ? `${any}*` : token.replace(/[$()+.[\\\]^{|}]/, "\\$&");
  });
}

/**
 * @param {string} pattern
 * @returns {(text: string) => boolean}
 */
function globTest(pattern, isPath = false) {
  try {
    const expression = new RegExp(`^${globSource(pattern, isPath)}${isPath ? "(?:/|$)" : "$"}`, "su");
    return (text) => expression.test(text);
  } catch {
    throw new SelectorError(_("“{pattern}” is not a valid pattern.", { pattern }));
  }
}

/**
 * A name, or the start of a dotted path of folders, with or without the package.
 * @param {string} value
 * @returns {NodeTest}
 */
function fqnTest(value) {
  const parts = value.split(".");
  const wild = parts.findIndex((part) => WILDCARD.test(part));
  const fixed = wild < 0 ? parts : parts.slice(0, wild);
  const matchesRest = globTest(parts.slice(fixed.length).join("."));
  const isName = parts.length > 1 ? (/** @type {string} */ name) => name === value : globTest(value);
  /** @param {string[]} path */
  const matches = (path) =>
    path.length >= parts.length &&
    fixed.every((part, index) => part === path[index]) &&
    (wild < 0 || matchesRest(path.slice(wild).join(".")));
  return (node) => {
    if (node.traits.type === "source") return false;
    const { fqn } = node;
    const named = node.traits.versionAge
      ? isName(fqn[fqn.length - 2]) || fqn.slice(-2).join("_") === parts.slice(-2).join("_")
      : isName(fqn[fqn.length - 1]);
    const path = fqn.some((part) => part.includes(".")) ? fqn.join(".").split(".") : fqn;
    return named || matches(path) || matches(path.slice(1));
  };
}

/**
 * @param {string} value `source`, `source.table` or `package.source.table`
 * @returns {NodeTest}
 */
function sourceTest(value) {
  const parts = value.split(".");
  if (parts.length > 3) throw tooManyDots(`source:${value}`);
  const full = parts.length === 1 ? ["*", value, "*"] : ["*", ...parts].slice(-3);
  const [inPackage, inSource, named] = full.map((part) => globTest(part));
  return ({ traits, fqn }) =>
    traits.type === "source" &&
    inPackage(fqn[0]) &&
    inSource(fqn[fqn.length - 2]) &&
    named(fqn[fqn.length - 1]);
}

/**
 * @param {string} type
 * @param {string} value `name` or `package.name`
 * @returns {NodeTest}
 */
function namedTest(type, value) {
  const parts = value.split(".");
  if (parts.length > 2) throw tooManyDots(`${type}:${value}`);
  const [inPackage, named] = ["*", ...parts].slice(-2).map((part) => globTest(part));
  return ({ traits, fqn }) => traits.type === type && inPackage(fqn[0]) && named(fqn[fqn.length - 1]);
}

/**
 * @param {(node: GraphNode) => (string | undefined)[]} valuesOf
 * @param {(text: string) => boolean} matches
 * @returns {NodeTest}
 */
const anyValue = (valuesOf, matches) => (node) => valuesOf(node).some((text) => !!text && matches(text));

/** @param {GraphNode} node */
function fileNames(node) {
  const name = node.path.slice(node.path.lastIndexOf("/") + 1);
  return [name, name.replace(/\.[^.]*$/, "")];
}

/** @type {[string, (value: string, graph: Graph) => NodeTest][]} */
const METHOD_ENTRIES = [
  ["fqn", fqnTest],
  ["source", sourceTest],
  ["tag", (value) => anyValue((node) => node.traits.tags, globTest(value))],
  ["file", (value) => anyValue(fileNames, globTest(value))],
  [
    "path",
    (value) =>
      anyValue(
        (node) => [node.path, node.traits.propertiesPath],
        globTest(value.replace(/^(\.\/)+|\/+$/g, ""), true),
      ),
  ],
  [
    "package",
    (value, graph) => anyValue((node) => [node.fqn[0]], globTest(value === "this" ? graph.project : value)),
  ],
  ["resource_type", (value) => (node) => node.traits.type === value],
  ["group", (value) => anyValue((node) => [node.traits.group], globTest(value))],
  ["access", (value) => (node) => node.traits.access === value],
  [
    "version",
    (value) => (node) => node.traits.type === "model" && (node.traits.versionAge || "none") === value,
  ],
  ["config.materialized", (value) => (node) => node.traits.materialized === value],
  ["exposure", (value) => namedTest("exposure", value)],
  ["metric", (value) => namedTest("metric", value)],
  ["semantic_model", (value) => namedTest("semantic_model", value)],
  ["saved_query", (value) => namedTest("saved_query", value)],
];
const SELECTOR_METHODS = new Map(METHOD_ENTRIES);

/** @param {string} value */
function impliedMethod(value) {
  if (value.includes("/")) return "path";
  return /\.(sql|py|csv)$/i.test(value) ? "file" : "fqn";
}

/**
 * One criterion, such as `2+tag:daily+`: the nodes that it names, and those with their relatives.
 * @param {Graph} graph
 * @param {string} text
 */
function selectCriterion(graph, text) {
  const [, at, up, method, value, down] = CRITERION.exec(text) ?? [];
  if (!value)
    throw new SelectorError(_("“{text}” names nothing. Try +orders, tag:daily or staging.*", { text }));
  if (at && down !== undefined)
    throw new SelectorError(_("“{text}” cannot both start with @ and end with +.", { text }));
  const makeTest = SELECTOR_METHODS.get(method ?? impliedMethod(value));
  if (!makeTest) {
    const known = [...SELECTOR_METHODS.keys()].join(", ");
    throw new SelectorError(
      _("“{method}:” is not a method that the explorer knows. It has {known}.", { method, known }),
    );
  }
  const named = graph.nodes.filter(makeTest(value, graph));
  const below = at || down !== undefined ? reach(named, "children", down ? +down : Infinity).keys() : [];
  const line = [...named, ...below];
  // A test that reads two nodes is a child of both, so `@` brings the other one in as well.
  const chosen = at ? line.flatMap((node) => [node, ...node.testedWith]) : line;
  const above =
    at || up !== undefined ? reach(at ? chosen : named, "parents", up && !at ? +up : Infinity).keys() : [];
  return { term: method ? `${method}:${value}` : value, named, nodes: new Set([...chosen, ...above]) };
}

/**
 * Spaces unite and commas intersect. `unmatched` lists the criteria that name no node.
 * @param {Graph} graph
 * @param {string} text
 */
function selectNodes(graph, text) {
  /** @type {{ nodes: Set<GraphNode>, named: Set<GraphNode>, unmatched: string[] }} */
  const selection = { nodes: new Set(), named: new Set(), unmatched: [] };
  for (const word of text.split(/\s+/).filter(Boolean)) {
    const criteria = word.split(",").map((part) => selectCriterion(graph, part));
    for (const node of criteria[0].nodes) {
      if (criteria.every(({ nodes }) => nodes.has(node))) selection.nodes.add(node);
    }
    for (const { term, named } of criteria) {
      if (!named.length) selection.unmatched.push(term);
      for (const node of named) selection.named.add(node);
    }
  }
  return selection;
}

/** @param {Graph} graph Every simple selector that names something. */
function vocabularyOf({ nodes }) {
  const words = nodes.flatMap(({ name, path, traits: { type, tags, materialized } }) => [
    SELECTOR_METHODS.has(type) ? `${type}:${name}` : type !== "outside" && name,
    type === "source" && `source:${name.split(".")[0]}`,
    path.includes("/") && `path:${path.slice(0, path.lastIndexOf("/"))}`,
    materialized && `config.materialized:${materialized}`,
    ...tags.map((tag) => `tag:${tag}`),
  ]);
  return [...new Set(words)].flatMap((word) => word || []);
}
