// All that the explorer shows, as a value that lives in the URL's fragment.
"use strict";

/**
 * @typedef {object} ViewState
 * @property {string} select
 * @property {string} exclude
 * @property {string} around a node's id: show its neighbours, in place of `select`
 * @property {number} up how many hops of them
 * @property {number} down
 * @property {string[]} inputs nodes whose inputs were added
 * @property {string[]} outputs
 * @property {string[]} open groups that were opened
 * @property {string[]} columns nodes whose cards list their columns
 * @property {string} node the one that the panel describes
 * @property {string} card or else this card: a folder, or a node on a trace's way
 * @property {string} column of `node`: trace it
 * @property {string} edges `all`, or `values` to leave filters and joins out of a trace
 * @property {string} colour `layer` or `health`
 * @property {string} view the camera's `x,y,zoom`; empty to fit the picture
 */

/** What a new scope starts afresh. */
const NO_EXPANSIONS = { inputs: [], outputs: [], open: [], card: "", view: "" };

/** @type {ViewState} */
const DEFAULT_STATE = {
  select: "",
  exclude: "",
  around: "",
  up: 2,
  down: 2,
  ...NO_EXPANSIONS,
  columns: [],
  node: "",
  column: "",
  edges: "all",
  colour: "layer",
};

/**
 * @param {string} fragment
 * @returns {ViewState}
 */
function stateFrom(fragment) {
  const given = new URLSearchParams(fragment.replace(/^#/, "").replaceAll("+", "%2B"));
  const entries = Object.entries(DEFAULT_STATE).map(([key, fallback]) => {
    if (!given.has(key)) return [key, fallback];
    if (Array.isArray(fallback)) return [key, given.getAll(key)];
    const text = known(given.get(key));
    return [key, typeof fallback === "number" ? (Number(text) >= 0 ? Number(text) : fallback) : text];
  });
  const state = Object.fromEntries(entries);
  // A link that names only a node means that node's neighbourhood.
  return given.has("select") || given.has("around") ? state : { ...state, around: state.node };
}

/** @param {ViewState} state */
function fragmentOf(state) {
  const implied = state.around === state.node && !state.select;
  const pairs = Object.entries(state).flatMap(([key, value]) => {
    if (Array.isArray(value)) return value.map((item) => [key, item]);
    if (key === "around" && implied) return [];
    const needed = key === "select" && !state.around && state.node;
    return needed || value !== DEFAULT_STATE[/** @type {keyof ViewState} */ (key)]
      ? [[key, String(value)]]
      : [];
  });
  // Selectors stay readable: these characters are safe in a fragment, and `+` is never a space.
  const encode = (/** @type {string} */ text) =>
    encodeURIComponent(text).replace(/%(2B|2C|2F|3A|40)/g, decodeURIComponent);
  return `#${pairs.map(([key, value]) => `${key}=${encode(value)}`).join("&")}`;
}

/** @type {(list: string[], item: string) => string[]} */
const toggled = (list, item) =>
  list.includes(item) ? list.filter((other) => other !== item) : [...list, item];
