// On every page: loads search and filters when they are asked for, and the tree when it comes into view.
"use strict";

/**
 * Returns the function that starts a search box. What is typed and entered before its scripts load is kept.
 * @param {HTMLElement} root
 * @param {SearchPurpose} purpose
 */
function lazySearch(root, purpose) {
  const input = part("search-input", root);
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || isComposing(event)) return;
    event.preventDefault();
    input.dataset.entered = "true";
  });
  for (const name of ["input", "blur"]) input.addEventListener(name, () => delete input.dataset.entered);
  /** @type {SearchBox | undefined} */
  let box;
  return () =>
    Promise.all(
      ["text", "spellings", "index", "box"].map((name) => loadScript(`static/js/search/${name}.js`)),
    )
      .then(() => (box ??= new SearchBox(root, purpose)).load())
      .catch((error) => (part("search-note", root).textContent = error.message));
}

function offerSearch() {
  const button = document.querySelector('[data-part="search-button"]');
  if (!(button instanceof HTMLElement)) return;
  const dialog = /** @type {HTMLDialogElement} */ (part("search"));
  const start = lazySearch(dialog, {
    hint: _("Search names, columns, descriptions, owners, tests and files."),
    leftOut: [],
    hrefOf: (hit) => SITE_ROOT + hit.url,
  });
  const open = () => {
    if (!dialog.open) dialog.showModal();
    /** @type {HTMLInputElement} */ (part("search-input", dialog)).select();
    start();
  };
  // A link to a column of this very page loads nothing, so the dialog has to close itself.
  dialog.addEventListener("click", ({ target }) => {
    if (target === dialog || (target instanceof Element && target.closest("a"))) dialog.close();
  });
  button.hidden = false;
  button.addEventListener("click", open);
  addEventListener("keydown", (event) => {
    // Under a Korean or Japanese layout, the K key may go by another name.
    const isK = /^[a-z]$/i.test(event.key) ? event.key === "k" : event.code === "KeyK";
    if (event.ctrlKey || event.metaKey ? !isK : event.key !== "/" || isTyping(event)) return;
    event.preventDefault();
    open();
  });
}

function offerTree() {
  const container = document.querySelector('[data-part="tree"]');
  if (!(container instanceof HTMLElement)) return;
  const observer = new IntersectionObserver((entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    observer.disconnect();
    loadScript("static/js/tree.js")
      .then(() => new Tree(container).show())
      .catch((error) => container.replaceChildren(h("p", { class: "muted" }, error.message)));
  });
  observer.observe(container.closest("nav") ?? container);
}

function offerFilters() {
  for (const input of document.querySelectorAll("input[data-filter]")) {
    if (!(input instanceof HTMLInputElement)) continue;
    const table = /** @type {HTMLTableElement} */ (document.getElementById(input.dataset.filter ?? ""));
    const note = h("p", { class: "no-match", role: "status" });
    table.after(note);
    input.hidden = false;
    input.addEventListener("input", () =>
      loadScript("static/js/filter.js")
        .then(() => filterTable(table, input, note))
        .catch((error) => (note.textContent = error.message)),
    );
  }
}

/** A link to a column names its node's page, but a very wide table goes on over further ones. */
async function goToColumn() {
  const list = document.getElementById("column-table")?.dataset.list;
  if (!list || !location.hash.startsWith("#c-") || document.querySelector(":target")) return;
  const anchor = decodeURIComponent(location.hash);
  /** @type {BriefRow[][]} */
  const pages = await loadData(list);
  const row = pages.flat().find(([, url]) => url.endsWith(anchor));
  if (row) location.replace(SITE_ROOT + row[1]);
}

addEventListener("load", goToColumn);
addEventListener("hashchange", goToColumn);
offerSearch();
offerFilters();
offerTree();
