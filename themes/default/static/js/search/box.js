// A search box: a combobox over the index, with results narrowed by type.
"use strict";

const RESULTS_AT_ONCE = 20;
const MOST_MARKS = 2;
const SNIPPET_LEAD = 30;
const SNIPPET_LENGTH = 160;
const REFRESH_WHILE_LOADING_MS = 150;

/**
 * @typedef {object} SearchPurpose
 * @property {string} hint shown before anything is typed
 * @property {string[]} leftOut types of result
 * @property {(hit: Hit) => string} hrefOf
 */

class SearchBox {
  #type = "";
  #limit = RESULTS_AT_ONCE;
  #total = 0;
  #active = 0;
  #shownAt = 0;

  /**
   * @param {HTMLElement} root
   * @param {SearchPurpose} purpose
   */
  constructor(root, purpose) {
    this.purpose = purpose;
    this.index = new SearchIndex(purpose.leftOut);
    this.input = /** @type {HTMLInputElement} */ (part("search-input", root));
    this.list = part("search-results", root);
    this.types = part("search-types", root);
    this.note = part("search-note", root);
    this.input.addEventListener("input", () => this.#restart());
    this.input.addEventListener("keydown", (event) => this.#steer(event));
    this.list.addEventListener("scroll", () => {
      const { scrollTop, clientHeight, scrollHeight } = this.list;
      if (scrollTop + 1.5 * clientHeight > scrollHeight) this.#showMore();
    });
  }

  load() {
    this.index.load(() => {
      const isLoading = this.index.state === "loading";
      if (isLoading && this.#shownAt && performance.now() - this.#shownAt < REFRESH_WHILE_LOADING_MS) return;
      this.#show();
      if (!isLoading && this.input.dataset.entered) this.#open();
    });
  }

  /** Opens the active result. With none yet, `data-entered` keeps the wish until the index is there. */
  #open() {
    const option = this.list.children[this.#active];
    if (option || this.index.state !== "loading") delete this.input.dataset.entered;
    if (option instanceof HTMLElement) option.click();
  }

  #restart() {
    [this.#limit, this.#active] = [RESULTS_AT_ONCE, 0];
    this.#show();
    this.list.scrollTop = 0;
  }

  #showMore() {
    if (this.#limit >= this.#total) return;
    this.#limit += 2 * RESULTS_AT_ONCE;
    this.#show();
  }

  #show() {
    const query = this.input.value.trim();
    const { hits, counts, typed, words } = this.index.search(query, this.#type, this.#limit);
    if (this.#type && !hits.length) {
      this.#type = "";
      this.#show();
      return;
    }
    const all = [...counts.values()].reduce((sum, count) => sum + count, 0);
    const { state } = this.index;
    this.#total = counts.get(this.#type) ?? all;
    const options = hits.map((hit, number) => {
      const attributes = {
        id: `${this.list.id}-${number}`,
        role: "option",
        "aria-selected": false,
        tabindex: -1,
      };
      return h("a", { ...attributes, href: this.purpose.hrefOf(hit) }, ...searchResult(hit, typed, words));
    });
    this.list.replaceChildren(...options);
    this.list.hidden = !hits.length;
    this.list.ariaBusy = String(state === "loading");
    this.input.ariaExpanded = String(hits.length > 0);
    this.#showTypes(counts, all);
    this.note.replaceChildren(...(state === "partial" ? this.#apology() : [this.#summary(query)]));
    this.#activate(Math.min(this.#active, hits.length - 1));
    this.#shownAt = performance.now();
  }

  /** @param {string} query */
  #summary(query) {
    const total = this.#total;
    if (!query) return this.purpose.hint;
    if (this.index.state === "loading")
      return total ? ngettext("{count} result so far…", "{count} results so far…", total) : _("Searching…");
    return total
      ? ngettext("{count} result", "{count} results", total)
      : _("Nothing matches “{query}”.", { query });
  }

  #apology() {
    const click = () => {
      this.input.focus();
      this.load();
      this.#show();
    };
    const text = _("Part of the index could not be loaded, so results may be missing.");
    return [text, " ", h("button", { type: "button", class: "search-retry", click }, _("Try again"))];
  }

  /**
   * @param {Map<string, number>} counts
   * @param {number} all
   */
  #showTypes(counts, all) {
    /** @type {[string, number][]} */
    const choices = [["", all], ...counts];
    const buttons = choices.map(([type, count]) => {
      const click = () => {
        this.#type = type;
        this.#restart();
        this.input.focus();
      };
      const attributes = { type: "button", "aria-pressed": type === this.#type, click };
      return h("button", attributes, TYPE_WORDS[type] ?? _("all"), " ", h("span", {}, numeral(count)));
    });
    this.types.replaceChildren(...(counts.size > 1 ? buttons : []));
  }

  /** @param {number} number */
  #activate(number) {
    this.#active = Math.max(0, number);
    this.list.querySelector('[aria-selected="true"]')?.setAttribute("aria-selected", "false");
    const option = this.list.children[this.#active];
    option?.setAttribute("aria-selected", "true");
    if (option) this.input.setAttribute("aria-activedescendant", option.id);
    else this.input.removeAttribute("aria-activedescendant");
  }

  /** @param {KeyboardEvent} event */
  #steer(event) {
    if (isComposing(event)) return;
    const options = /** @type {HTMLCollectionOf<HTMLElement>} */ (this.list.children);
    if (event.key === "Enter") this.#open();
    else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      if (this.#active + 2 >= options.length) this.#showMore();
      this.#activate(Math.min(options.length - 1, this.#active + (event.key === "ArrowDown" ? 1 : -1)));
      options[this.#active]?.scrollIntoView({ block: "nearest" });
    } else return;
    event.preventDefault();
  }
}

/**
 * @param {Hit} hit
 * @param {string[]} typed
 * @param {string[]} words those, and their other spellings
 * @returns {Child[]}
 */
function searchResult(hit, typed, words) {
  const title = hit.label || hit.page;
  const name = h("span", { class: "result-name" }, ...marked(hit.column || title, words));
  const marks = hit.marks.filter((mark) => placesOf(mark, words).length).slice(0, MOST_MARKS);
  const holdsAll = (/** @type {string} */ text) => typed.every((word) => fold(text).includes(word));
  const identifier =
    !hit.column && !holdsAll(`${hit.page} ${title} ${hit.description}`) && hit.identifiers.find(holdsAll);
  const text = identifier || hit.description;
  return [
    glyph(hit.column ? "column" : hit.layer),
    h(
      "span",
      { class: "result-title" },
      name,
      " ",
      h("span", { class: "result-place" }, ...placeOf(hit, words)),
    ),
    h(
      "span",
      { class: "result-type" },
      ...marks.map((mark) => h("span", { class: "chip" }, ...marked(snippetOf(mark, words), words))),
      !hit.column && TROUBLES.includes(hit.status) && statusLabel(agedStatus(hit.status)),
      TYPE_WORDS[hit.column ? "column" : hit.type],
    ),
    text && h("span", { class: "result-text" }, ...marked(snippetOf(text, words), words)),
  ];
}

/**
 * What tells a result from its namesakes.
 * @param {Hit} hit
 * @param {string[]} words
 */
function placeOf({ column, type, page, label, folder }, words) {
  const inside = (/** @type {string} */ name) => filledWith(_("in {name}"), { name: marked(name, words) });
  if (column) return inside(label || page);
  if (type === "test") return folder ? inside(folder) : [];
  return label ? marked(page, words) : [folder];
}

/**
 * The part of a long text where the first word is found.
 * @param {string} text
 * @param {string[]} words
 */
function snippetOf(text, words) {
  const holdsWord = (/** @type {number} */ start) =>
    words.some((word) => fold(text.substring(start, start + SNIPPET_LENGTH)).includes(word));
  let start = 0;
  while (start < text.length && !holdsWord(start)) start += SNIPPET_LENGTH / 2;
  const [first] = placesOf(text.substring(start, start + SNIPPET_LENGTH), words);
  const lead = NOT_ASCII.test(words[0]) ? SNIPPET_LEAD / 3 : SNIPPET_LEAD; // Korean and Japanese letters are wide
  const from = first && start + first[0] > 1.5 * lead ? start + first[0] - lead : 0;
  const snippet = text.substring(from, from + SNIPPET_LENGTH);
  return from ? `…${snippet.replace(/^(?:\S{0,12} |[\udc00-\udfff])/, "")}` : snippet;
}

/**
 * @param {string} text
 * @param {string[]} words
 */
function marked(text, words) {
  let done = 0;
  const pieces = placesOf(text, words).flatMap(([start, end]) => {
    const before = text.slice(done, start);
    done = end;
    return [before, h("mark", {}, text.slice(start, end))];
  });
  return [...pieces, text.slice(done)];
}
