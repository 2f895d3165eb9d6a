// The search dialog: a combobox over the index, with results narrowed by type.
"use strict";

const RESULTS_AT_ONCE = 20;
const SNIPPET_LEAD = 30;
const SNIPPET_LENGTH = 160;
const REFRESH_WHILE_LOADING_MS = 150;

class SearchDialog {
  #index = new SearchIndex();
  #list = part("search-results");
  #types = part("search-types");
  #note = part("search-note");
  #type = "";
  #limit = RESULTS_AT_ONCE;
  #total = 0;
  #active = 0;
  #shownAt = 0;

  /**
   * @param {HTMLDialogElement} dialog
   * @param {HTMLInputElement} input
   */
  constructor(dialog, input) {
    this.input = input;
    input.addEventListener("input", () => this.#restart());
    input.addEventListener("keydown", (event) => this.#steer(event));
    // A link to a column of this very page loads nothing, so the dialog has to close itself.
    dialog.addEventListener("click", ({ target }) => {
      if (target === dialog || (target instanceof Element && target.closest("a"))) dialog.close();
    });
    this.#list.addEventListener("scroll", () => {
      const { scrollTop, clientHeight, scrollHeight } = this.#list;
      if (scrollTop + 1.5 * clientHeight > scrollHeight) this.#showMore();
    });
    this.#index.load(() => this.#progressed()).catch((error) => (this.#note.textContent = error.message));
  }

  #progressed() {
    if (this.#index.progress === 1 || performance.now() - this.#shownAt > REFRESH_WHILE_LOADING_MS)
      this.#show();
  }

  #restart() {
    [this.#limit, this.#active] = [RESULTS_AT_ONCE, 0];
    this.#show();
    this.#list.scrollTop = 0;
  }

  #showMore() {
    if (this.#limit >= this.#total) return;
    this.#limit += 2 * RESULTS_AT_ONCE;
    this.#show();
  }

  #show() {
    const query = this.input.value.trim();
    const { hits, counts, words } = this.#index.search(query, this.#type, this.#limit);
    if (this.#type && !hits.length) {
      this.#type = "";
      this.#show();
      return;
    }
    const all = [...counts.values()].reduce((sum, count) => sum + count, 0);
    const loading = this.#index.progress < 1;
    this.#total = counts.get(this.#type) ?? all;
    this.#list.replaceChildren(...hits.map((hit, number) => searchResult(hit, number, words)));
    this.#list.hidden = !hits.length;
    this.#list.ariaBusy = String(loading);
    this.input.ariaExpanded = String(hits.length > 0);
    this.#showTypes(counts, all);
    this.#note.textContent = searchNote(query, this.#total, loading);
    this.#activate(Math.min(this.#active, hits.length - 1));
    this.#shownAt = performance.now();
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
      return h(
        "button",
        attributes,
        type.replace("_", " ") || "all",
        " ",
        h("span", {}, count.toLocaleString("en")),
      );
    });
    this.#types.replaceChildren(...(counts.size > 1 ? buttons : []));
  }

  /** @param {number} number */
  #activate(number) {
    this.#active = Math.max(0, number);
    this.#list.querySelector('[aria-selected="true"]')?.setAttribute("aria-selected", "false");
    const option = this.#list.children[this.#active];
    option?.setAttribute("aria-selected", "true");
    if (option) this.input.setAttribute("aria-activedescendant", option.id);
    else this.input.removeAttribute("aria-activedescendant");
  }

  /** @param {KeyboardEvent} event */
  #steer(event) {
    // While Korean or Japanese is being composed, these keys belong to the input method.
    if (event.isComposing || event.keyCode === 229) return;
    const options = /** @type {HTMLCollectionOf<HTMLElement>} */ (this.#list.children);
    if (event.key === "Enter") options[this.#active]?.click();
    else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      if (this.#active + 2 >= options.length) this.#showMore();
      this.#activate(Math.min(options.length - 1, this.#active + (event.key === "ArrowDown" ? 1 : -1)));
      options[this.#active]?.scrollIntoView({ block: "nearest" });
    } else return;
    event.preventDefault();
  }
}

/**
 * @param {string} query
 * @param {number} total
 * @param {boolean} loading
 */
function searchNote(query, total, loading) {
  if (!query) return "Search names, columns, descriptions and tags.";
  if (loading) return total ? `${counted(total, "result")} so far…` : "Searching…";
  return total ? counted(total, "result") : `Nothing matches “${query}”.`;
}

/**
 * @param {Hit} hit
 * @param {number} number
 * @param {string[]} words
 */
function searchResult(hit, number, words) {
  const name = h("span", { class: "result-name" }, ...marked(hit.column || hit.page, words));
  const place = hit.column ? ["in ", ...marked(hit.page, words)] : [hit.folder];
  const tags = hit.tags.split(", ").filter((tag) => placesOf(tag, words).length);
  return h(
    "a",
    {
      id: `search-result-${number}`,
      href: SITE_ROOT + hit.url,
      role: "option",
      "aria-selected": false,
      tabindex: -1,
    },
    hit.column ? glyph("column") : glyph(hit.layer),
    h("span", { class: "result-title" }, name, " ", h("span", { class: "result-place" }, ...place)),
    h(
      "span",
      { class: "result-type" },
      ...tags.map((tag) => h("span", { class: "chip" }, ...marked(tag, words))),
      !hit.column && TROUBLES.includes(hit.status) && statusLabel(hit.status),
      hit.column ? "column" : hit.type.replace("_", " "),
    ),
    hit.description &&
      h("span", { class: "result-text" }, ...marked(snippetOf(hit.description, words), words)),
  );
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
