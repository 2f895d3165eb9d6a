// What search, the tree and the explorer share. These are classic scripts, since modules do not load
// from file://, so whatever one declares at its top level the others can use.
"use strict";

/** @typedef {Node | string | false | null | undefined} Child */

const SITE_ROOT = document.documentElement.dataset.root ?? "";

/** @type {Record<string, string>} */
const STATUS_WORDS = {
  error: _("Error"),
  fail: _("Failing"),
  stale: _("Stale"),
  warn: _("Warning"),
  ageing: _("Going stale"),
  skipped: _("Skipped"),
  outdated: _("Outdated"),
  not_run: _("Not run"),
  untested: _("Untested"),
  pass: _("Passing"),
};

/** @type {Record<string, string>} */
const TYPE_WORDS = {
  model: _("model"),
  source: _("source"),
  seed: _("seed"),
  snapshot: _("snapshot"),
  exposure: _("exposure"),
  metric: _("metric"),
  semantic_model: _("semantic model"),
  saved_query: _("saved query"),
  analysis: _("analysis"),
  function: _("function"),
  macro: _("macro"),
  test: _("test"),
  column: _("column"),
  outside: _("outside table"),
};

const TROUBLES = ["error", "fail", "stale", "warn", "ageing"];

/**
 * Makes an element. Strings become text and never markup, so nothing that users wrote can run.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | undefined | (() => void)>} attributes
 *   a function listens for the event of that name
 * @param {Child[]} children
 */
function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined) element.setAttribute(name, String(value));
  }
  element.append(...present(children));
  return element;
}

/** @type {(children: Child[]) => (Node | string)[]} */
const present = (children) => children.flatMap((child) => child || []);

/** @type {(layer: string) => HTMLElement} */
const glyph = (layer) => h("span", { class: `glyph layer-${layer}` });

/** @typedef {{ status: string, word: string }} Status */

/**
 * A status as it stands by the reader's clock.
 * @param {string} status
 * @param {Ageing | null} ageing
 * @returns {Status}
 */
function agedStatus(status, ageing = null, word = STATUS_WORDS[status] ?? "") {
  const aged = agedText(ageing);
  return { status: aged && !TROUBLES.includes(status) ? "outdated" : status, word: aged ?? word };
}

/** @type {(status: Status) => HTMLElement} The status's shape and word. */
const statusLabel = ({ status, word }) => h("span", { class: `status is-${status}` }, word);

/** @type {(status: Status) => HTMLElement} The shape alone, with the word for those who cannot see it. */
const statusMark = ({ status, word }) =>
  h("span", { class: `status is-${status}`, title: word }, h("span", { class: "sr-only" }, word));

/** @type {(name: string) => string[]} A long name may wrap after its underscores, dots and slashes. */
const piecesOf = (name) => name.split(/(?<=[_./ ])(?![_./ ])/);

/** @type {(pieces: string[]) => Child[]} */
const wrappable = (pieces) => pieces.flatMap((piece) => [piece, h("wbr")]);

/** @type {(name: string) => Child[]} */
const breakable = (name) => wrappable(piecesOf(name));

/** @type {(text: string) => string} For filters: an input method may type full-width letters. */
const comparable = (text) => text.normalize("NFKC").toLowerCase();

/** @type {(count: number) => string} */
const numeral = (count) => count.toLocaleString(LANGUAGE);

/** @type {(text: string, parts: Record<string, Child[]>) => Child[]} Puts elements in a message's placeholders. */
const filledWith = (text, parts) => text.split(/\{(\w+)\}/).flatMap((piece, at) => (at % 2 ? parts[piece] : piece));

/**
 * @template T
 * @param {T | null | undefined} value one that has to be there
 */
function known(value) {
  if (value === null || value === undefined) throw new Error(_("A part of this page is missing."));
  return value;
}

/** @type {(name: string, within?: ParentNode) => HTMLElement} An element that a template marks for us. */
const part = (name, within = document) =>
  /** @type {HTMLElement} */ (known(within.querySelector(`[data-part="${name}"]`)));

/**
 * @template K, V
 * @param {Map<K, V>} map
 * @param {K} key
 * @param {() => NoInfer<V>} make
 */
function getOrAdd(map, key, make) {
  if (!map.has(key)) map.set(key, make());
  return /** @type {V} */ (map.get(key));
}

/** @type {(event: KeyboardEvent) => boolean} */
const isTyping = ({ target }) =>
  target instanceof HTMLElement && (target.isContentEditable || target.matches("input, textarea, select"));

/** @type {(event: KeyboardEvent) => boolean} While Korean or Japanese is composed, keys belong to the input method. */
const isComposing = (event) => event.isComposing || event.keyCode === 229;

/**
 * Whether `word` starts with `term` but for one letter added, left out, changed or swapped.
 * @param {string} word
 * @param {string} term
 */
function startsNearly(word, term) {
  if (word.length < term.length - 1) return false;
  let at = 0;
  while (at < term.length && word[at] === term[at]) at++;
  const rest = term.slice(at + 1);
  const swapped = word[at] === term[at + 1] && word[at + 1] === term[at];
  return (
    word.startsWith(rest, at) ||
    word.startsWith(rest, at + 1) ||
    word.startsWith(term.slice(at), at + 1) ||
    (swapped && word.startsWith(rest.slice(1), at + 2))
  );
}

/** @type {Map<string, Promise<void>>} */
const requestedScripts = new Map();
/** @type {Map<string, any>} */
const providedData = new Map();

/** @param {string} path Lets a script that failed be asked for again, and returns the error. */
function forgetScript(path) {
  requestedScripts.delete(path);
  return new Error(_("{path} could not be loaded. Check the connection, or reload the page.", { path }));
}

/**
 * Runs a script of the site, once.
 * @param {string} path
 */
function loadScript(path) {
  /** @type {(resolve: () => void, reject: (error: Error) => void) => void} */
  const load = (resolve, reject) => {
    const error = () => reject(forgetScript(path));
    document.head.append(h("script", { src: SITE_ROOT + path, load: () => resolve(), error }));
  };
  return getOrAdd(requestedScripts, path, () => new Promise(load));
}

/**
 * Called by each file under `data/`.
 * @param {string} name
 * @param {string} json
 */
function provideData(name, json) {
  providedData.set(name, JSON.parse(json));
}

/**
 * @param {string} name
 * @param {string} [version] keeps a cache from answering with an older file
 */
async function loadData(name, version) {
  const path = `data/${name}.js${version ? `?${version}` : ""}`;
  await loadScript(path);
  if (!providedData.has(name)) throw forgetScript(path); // it arrived cut short
  return providedData.get(name);
}
