// The controls above the picture, and the legend below it.
"use strict";

const MOST_SUGGESTIONS = 12;
const MOST_HOPS = 6;

class Toolbar {
  #form = /** @type {HTMLFormElement} */ (part("toolbar"));
  /** @type {string[] | undefined} */
  #vocabulary;
  /** The state that the controls were last set from. */
  #shown = DEFAULT_STATE;

  /** @param {Explorer} explorer */
  constructor(explorer) {
    this.explorer = explorer;
    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      const [select, exclude] = [this.#field("select").value.trim(), this.#field("exclude").value.trim()];
      const around = select ? "" : explorer.state.around;
      explorer.go({ ...NO_EXPANSIONS, select, exclude, around, node: around, column: "" });
    });
    this.#form.addEventListener("change", ({ target }) => {
      if (!(target instanceof HTMLInputElement || target instanceof HTMLSelectElement)) return;
      if (target.name === "colour") explorer.go({ colour: target.value }, null);
      if (target.name === "edges")
        explorer.go({ edges: this.#field("edges").checked ? "all" : "values", view: "" });
      if (target.name === "up" || target.name === "down")
        explorer.go({ ...NO_EXPANSIONS, [target.name]: Number(target.value) });
    });
    for (const name of ["select", "exclude"]) {
      this.#field(name).addEventListener("input", () => this.#suggest(this.#field(name).value));
    }
    this.#offerFinder(part("finder"));
    part("selectors-toggle").addEventListener("click", () => {
      this.#showSelectors(!!part("selectors").hidden);
      this.#field("select").focus();
    });
    part("everything").addEventListener("click", () =>
      explorer.go({ ...DEFAULT_STATE, colour: explorer.state.colour }),
    );
    part("unfold").addEventListener("click", () => explorer.go({ open: [EVERY_GROUP], card: "", view: "" }));
    part("collapse").addEventListener("click", () => explorer.go({ ...NO_EXPANSIONS, columns: [] }));
  }

  /** @param {HTMLElement} finder */
  #offerFinder(finder) {
    const input = /** @type {HTMLInputElement} */ (part("search-input", finder));
    const start = lazySearch(finder, {
      hint: "",
      leftOut: ["macro", "test"],
      hrefOf: ({ identifiers: [node], column }) =>
        fragmentOf({ ...DEFAULT_STATE, colour: this.explorer.state.colour, around: node, node, column }),
    });
    const finish = () => {
      input.value = "";
      input.dispatchEvent(new Event("input"));
      this.explorer.viewport.frame.focus();
    };
    input.addEventListener("focus", start);
    input.addEventListener("keydown", (event) => event.key === "Escape" && !isComposing(event) && finish());
    // The results stay open for as long as the field has the focus.
    finder.addEventListener("mousedown", (event) => event.target !== input && event.preventDefault());
    finder.addEventListener("click", ({ target }) => {
      if (target instanceof Element && target.closest("a")) setTimeout(finish);
    });
    if (document.activeElement === input) start();
  }

  /** @param {boolean} isOpen */
  #showSelectors(isOpen) {
    part("selectors").hidden = !isOpen;
    part("selectors-toggle").ariaExpanded = String(isOpen);
  }

  /** @param {string} name */
  #field(name) {
    return /** @type {HTMLInputElement} */ (this.#form.elements.namedItem(name));
  }

  /**
   * @param {ViewState} state
   * @param {Scope} scope
   * @param {Scene} scene
   */
  show(state, scope, scene) {
    // A field is written only when its part of the state changes, so that what is being typed stays.
    for (const name of /** @type {const} */ (["select", "exclude"])) {
      if (state[name] === this.#shown[name]) continue;
      this.#field(name).value = state[name];
      if (state[name]) this.#showSelectors(true);
    }
    this.#shown = state;
    part("selectors-toggle").classList.toggle("active", !!(state.select || state.exclude));
    this.#field("colour").value = state.colour;
    for (const name of /** @type {const} */ (["up", "down"]))
      this.#field(name).value = String(state[name] > MOST_HOPS ? Infinity : state[name]);
    this.#field("edges").checked = state.edges !== "values";
    const around = !state.column && this.explorer.graph.byId.get(state.around);
    part("around").hidden = !around;
    part("around-name").textContent = around ? around.title : "";
    part("tracing").hidden = !state.column;
    part("everything").hidden = !(state.select || state.exclude || state.around || state.column);
    part("collapse").hidden = ![state.inputs, state.outputs, state.open, state.columns].some(
      (list) => list.length,
    );
    const [nodes, cards] = [nodeCount(scope.lanes.size), scene.cards.length];
    const isFolded = cards < scope.lanes.size;
    part("unfold").hidden = !isFolded || scope.lanes.size > MOST_CARDS;
    part("count").textContent = isFolded
      ? ngettext("{nodes} in {count} card", "{nodes} in {count} cards", cards, { nodes })
      : nodes;
    part("legend").replaceChildren(...legendOf(state, scene));
  }

  /** @param {string} typed Offers ways to finish its last name. */
  #suggest(typed) {
    const [, before, word] = known(/^(.*?)([^\s,+@]*)$/s.exec(typed));
    const wanted = word.toLowerCase();
    const matches = word
      ? (this.#vocabulary ??= vocabularyOf(this.explorer.graph)).filter((name) =>
          name.toLowerCase().includes(wanted),
        )
      : [];
    matches.sort((a, b) => a.length - b.length);
    const offered = matches.includes(word) ? [] : matches.slice(0, MOST_SUGGESTIONS);
    part("suggestions").replaceChildren(...offered.map((name) => h("option", { value: before + name })));
  }
}

/** @type {Record<string, string>} */
const LAYER_WORDS = {
  source: _("source"),
  seed: _("seed"),
  snapshot: _("snapshot"),
  staging: _("staging"),
  intermediate: _("intermediate"),
  model: _("model"),
  mart: _("mart"),
  metric: _("metric"),
  exposure: _("exposure"),
};

/** @type {Record<string, string>} */
const WIRE_WORDS = {
  value: _("Value"),
  shape: _("Filter or join"),
  unsure: _("Not traced"),
  whole: _("Whole table"),
};

/**
 * The colours and kinds of wire that are in the picture.
 * @param {ViewState} state
 * @param {Scene} scene
 */
function legendOf(state, { cards, wires }) {
  const nodes = cards.flatMap((card) => card.nodes);
  const traits = [...new Set(nodes.map((node) => node.traits))];
  const shown = new Set(state.colour === "health" ? nodes.map((node) => statusOf(node).status) : []);
  const statuses = Object.keys(STATUS_WORDS).filter((status) => shown.has(status));
  const layers = Object.keys(LAYER_WORDS).filter(
    (layer) => !state.column && traits.some((own) => own.layer === layer),
  );
  const colours =
    state.colour === "health"
      ? statuses.map((status) => statusLabel(agedStatus(status)))
      : layers.map((layer) => h("span", { class: "legend-layer" }, glyph(layer), LAYER_WORDS[layer]));
  const kinds = Object.keys(WIRE_WORDS).filter(
    (kind) => state.column && wires.some((wire) => wire.kind === kind),
  );
  return [...colours, ...kinds.map((kind) => h("span", { class: `legend-wire ${kind}` }, WIRE_WORDS[kind]))];
}
