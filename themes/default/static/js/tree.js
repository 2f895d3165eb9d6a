// The sidebar tree. It loads only the folders that are open, and keeps its place from page to page.
"use strict";

/**
 * @typedef {{ label: string, trouble?: string, url?: string, layer?: string, key?: string, count?: number }} TreeRow
 * @typedef {{ view: string, open: string[], scroll: number }} TreePlace
 */

class Tree {
  #shards = 1;
  #body = h("div");
  #storageKey = `sitegen-tree:${new URL(SITE_ROOT || ".", location.href)}`;
  #view = "";
  /** @type {Set<string>} */
  #open = new Set();

  /** @param {HTMLElement} container */
  constructor(container) {
    this.container = container;
    this.scroller = container.closest("nav") ?? container;
  }

  async show() {
    /** @type {{ shards: number, views: TreeRow[] }} */
    const { shards, views } = await loadData("tree/index");
    if (!views.length) return;
    this.#shards = shards;
    const place = this.#recall();
    const { node } = document.documentElement.dataset;
    this.#open = new Set([...place.open, ...(node ? await this.#lookUp(node) : [])]);
    await this.#showView(views.find((view) => view.label === place.view) ?? views[0]);
    this.container.replaceChildren(...present([views.length > 1 && this.#switcher(views), this.#body]));
    this.scroller.scrollTop = place.scroll;
    this.#revealCurrent();
    addEventListener("pagehide", () => this.#remember());
    this.container.addEventListener("keydown", (event) => this.#step(event));
  }

  /**
   * A folder's rows, or the folders above a node.
   * @param {string} key
   * @returns {Promise<any[]>}
   */
  async #lookUp(key) {
    /** @type {[string, any[]][]} */
    const pairs = await loadData(`tree/${crc32(key) % this.#shards}`);
    return pairs.find(([other]) => other === key)?.[1] ?? [];
  }

  /** @param {TreeRow[]} views */
  #switcher(views) {
    const choices = views.map((view) => {
      const input = h("input", { type: "radio", name: "tree-view", change: () => this.#showView(view) });
      input.checked = view.label === this.#view;
      return h("label", {}, input, view.label);
    });
    return h(
      "div",
      { class: "segmented", role: "radiogroup", "aria-label": _("Arrange the tree by") },
      ...choices,
    );
  }

  /** @param {TreeRow} view */
  async #showView(view) {
    this.#view = view.label;
    const list = await this.#list(known(view.key));
    if (this.#view === view.label) this.#body.replaceChildren(list);
  }

  /**
   * @param {string} key
   * @returns {Promise<HTMLElement>}
   */
  async #list(key) {
    /** @type {TreeRow[]} */
    const rows = await this.#lookUp(key);
    const items = await Promise.all(
      rows.map((row) => (row.key ? this.#folder(row, row.key) : this.#link(row))),
    );
    return h("ul", {}, ...items.map((item) => h("li", {}, item)));
  }

  /**
   * @param {TreeRow} row
   * @param {string} key
   */
  async #folder(row, key) {
    const count = h("span", { class: "tree-count" }, numeral(row.count ?? 1));
    const folder = h("details", {}, h("summary", { title: row.label }, ...this.#label(row), count));
    /** @type {Promise<void> | undefined} */
    let filled;
    const fill = () => (filled ??= this.#list(key).then((list) => folder.append(list)));
    folder.addEventListener("toggle", () => {
      this.#open[folder.open ? "add" : "delete"](key);
      if (folder.open) fill().catch(() => ([filled, folder.open] = [undefined, false]));
    });
    folder.open = this.#open.has(key);
    if (folder.open) await fill();
    return folder;
  }

  /** @param {TreeRow} row */
  #link(row) {
    const link = h(
      "a",
      { href: SITE_ROOT + row.url, title: row.label },
      glyph(row.layer ?? ""),
      ...this.#label(row),
    );
    // Hosts such as GitHub Pages also answer without the extension.
    if (link.pathname.replace(/\.html$/, "") === location.pathname.replace(/\.html$/, ""))
      link.ariaCurrent = "page";
    return link;
  }

  /** @param {TreeRow} row */
  #label({ label, trouble }) {
    return [
      h("span", { class: "tree-label" }, ...breakable(label)),
      trouble && statusMark(agedStatus(trouble)),
    ];
  }

  #revealCurrent() {
    const row = this.#body.querySelector("[aria-current]")?.getBoundingClientRect();
    const frame = this.scroller.getBoundingClientRect();
    if (row && (row.top < frame.top || row.bottom > frame.bottom)) {
      this.scroller.scrollTop += row.top - frame.top - frame.height / 2;
    }
  }

  /** @param {KeyboardEvent} event The arrow keys move between rows, and open and close folders. */
  #step(event) {
    const rows = /** @type {HTMLElement[]} */ ([...this.#body.querySelectorAll("summary, a")]).filter((row) =>
      row.checkVisibility(),
    );
    const at = rows.indexOf(/** @type {HTMLElement} */ (event.target));
    if (at < 0 || !event.key.startsWith("Arrow") || event.altKey || event.metaKey) return;
    event.preventDefault();
    const folder = rows[at].parentElement;
    const opening = event.key === "ArrowRight";
    if (event.key === "ArrowUp") rows[at - 1]?.focus();
    else if (event.key === "ArrowDown") rows[at + 1]?.focus();
    else if (folder instanceof HTMLDetailsElement && folder.open !== opening) folder.open = opening;
    else if (!opening) rows[at].closest("ul")?.closest("details")?.querySelector("summary")?.focus();
  }

  /** @returns {TreePlace} */
  #recall() {
    const fresh = { view: "", open: [], scroll: 0 };
    try {
      return { ...fresh, ...JSON.parse(sessionStorage.getItem(this.#storageKey) ?? "{}") };
    } catch {
      return fresh; // the browser forbids storage
    }
  }

  #remember() {
    const place = { view: this.#view, open: [...this.#open], scroll: this.scroller.scrollTop };
    try {
      sessionStorage.setItem(this.#storageKey, JSON.stringify(place));
    } catch {
      // The next page opens at its own row.
    }
  }
}

/** @param {string} text The same checksum as `zlib.crc32`, which chose the shards. */
function crc32(text) {
  let sum = -1;
  for (const byte of new TextEncoder().encode(text)) {
    sum ^= byte;
    for (let bit = 0; bit < 8; bit++) sum = (sum >>> 1) ^ (sum & 1 ? 0xedb88320 : 0);
  }
  return ~sum >>> 0;
}
