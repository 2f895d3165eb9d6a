// Filters a table. The rows of a long list's other pages come from sitegen/site/browse/lists.py.
"use strict";

/** @typedef {[title: string, url: string, note: string, keywords: string, status: string, ageing: Ageing | null]} BriefRow */

const MOST_FROM_OTHER_PAGES = 100;

/**
 * @param {HTMLTableElement} table
 * @param {HTMLInputElement} input
 * @param {HTMLElement} note
 */
async function filterTable(table, input, note) {
  const typed = input.value;
  const words = comparable(typed).split(/\s+/).filter(Boolean);
  const matches = (/** @type {string} */ text) => words.every((word) => text.includes(word));
  const rows = [...table.tBodies[0].rows];
  for (const row of rows) row.hidden = !matches(comparable(row.textContent ?? ""));
  const others = (words.length ? await rowsOfOtherPages(table) : []).filter(({ text }) => matches(text));
  if (input.value !== typed) return;
  const isEmpty = rows.every((row) => row.hidden);
  table.hidden = isEmpty && others.length > 0;
  table.parentElement?.querySelector(".other-pages")?.remove();
  if (others.length) table.after(otherPagesList(others));
  document.querySelector(".pager")?.toggleAttribute("hidden", words.length > 0 && !!table.dataset.list);
  note.textContent = isEmpty && !others.length ? _("Nothing matches.") : "";
}

/** @type {Map<HTMLTableElement, { row: BriefRow, text: string }[]>} */
const otherRows = new Map();

/** @param {HTMLTableElement} table */
async function rowsOfOtherPages(table) {
  const { list, page: here } = table.dataset;
  /** @type {BriefRow[][]} */
  const pages = list ? await loadData(list) : [];
  return getOrAdd(otherRows, table, () =>
    pages
      .toSpliced(Number(here), 1)
      .flat()
      .map((row) => {
        const [title, , note, keywords, status, ageing] = row;
        return { row, text: comparable(`${agedStatus(status, ageing).word} ${title} ${note} ${keywords}`) };
      }),
  );
}

/** @param {{ row: BriefRow }[]} found */
function otherPagesList(found) {
  const items = found.slice(0, MOST_FROM_OTHER_PAGES).map(({ row }) => {
    const [title, url, note, , status, ageing] = row;
    return h(
      "li",
      {},
      status && statusLabel(agedStatus(status, ageing)),
      h("a", { href: SITE_ROOT + url }, title),
      h("span", { class: "muted" }, note),
    );
  });
  const count = numeral(found.length);
  const heading =
    items.length < found.length
      ? _("Matches on other pages: the first {shown} of {count}", { shown: items.length, count })
      : _("Matches on other pages: {count}", { count });
  return h("section", { class: "other-pages" }, h("h2", {}, heading), h("ul", {}, ...items));
}
