// On every page: loads search when it is asked for, and the tree when it comes into view.
"use strict";

function offerSearch() {
  const button = document.querySelector('[data-part="search-button"]');
  if (!(button instanceof HTMLElement)) return;
  const dialog = /** @type {HTMLDialogElement} */ (part("search"));
  const input = /** @type {HTMLInputElement} */ (part("search-input"));
  /** @type {Promise<unknown> | undefined} */
  let started;
  const start = () =>
    (started ??= Promise.all(
      ["text", "index", "dialog"].map((name) => loadScript(`static/js/search/${name}.js`)),
    )
      .then(() => new SearchDialog(dialog, input))
      .catch((error) => {
        started = undefined;
        part("search-note").textContent = error.message;
      }));
  // The dialog opens before its scripts have loaded, so no early keystroke is lost.
  const open = () => {
    if (!dialog.open) dialog.showModal();
    input.select();
    start();
  };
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

offerSearch();
offerTree();
