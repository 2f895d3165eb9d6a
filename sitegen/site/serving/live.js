// @ts-check
// Added to pages by `sitegen docs serve --watch`: reloads one that has changed, and shows errors over the page.
(() => {
  "use strict";

  /** @typedef {{ revision: string, error: string, page: string, files: string[] }} State */

  const RETRY_MS = 1000;
  const DISMISSED = "sitegen.dismissed";
  const { revision = "", page } = document.currentScript?.dataset ?? {};
  /** The paths of the files that this page has loaded. */
  const loaded = new Set();
  let seen = "";
  let waiting = false;

  /** @type {(message: string) => string} Not that of `page.js`, which an error page or a theme may not load. */
  const _ = (message) => /** @type {any} */ (window).MESSAGES?.texts[message]?.[0] ?? message;

  /** @type {HTMLElement | undefined} */
  let overlay;

  /**
   * @param {string} tag
   * @param {string} text
   */
  const withText = (tag, text) => Object.assign(document.createElement(tag), { textContent: text });

  /** @param {string} error */
  function show(error) {
    overlay?.remove();
    if (!error) return;
    const dismiss = withText("button", _("Dismiss"));
    dismiss.addEventListener("click", () => {
      overlay?.remove();
      sessionStorage.setItem(DISMISSED, seen);
    });
    const details = Object.assign(withText("pre", error), { tabIndex: 0 });
    overlay = Object.assign(document.createElement("div"), { id: "live-error", role: "alert" });
    overlay.append(withText("strong", _("The project has an error")), dismiss, details);
    overlay.append(withText("p", _("Save a fix and this page will update by itself.")));
    document.body.append(overlay);
  }

  /** @param {State} state */
  function sitegenLive(state) {
    if (state.page !== page || state.files.some((file) => loaded.has(`/${file}`))) location.reload();
    else if (![seen, sessionStorage.getItem(DISMISSED)].includes(state.revision)) show(state.error);
    seen = state.revision;
  }

  /** The server holds each request until something changes. A hidden tab asks for nothing. */
  function ask() {
    if (waiting || document.hidden) return;
    waiting = true;
    const query = new URLSearchParams({ seen, since: revision, page: location.pathname });
    const script = Object.assign(document.createElement("script"), { src: `/.live/state.js?${query}` });
    /** @param {number} pause */
    const askAfter = (pause) => () => {
      script.remove();
      waiting = false;
      setTimeout(ask, pause);
    };
    script.addEventListener("load", askAfter(0));
    script.addEventListener("error", askAfter(RETRY_MS));
    document.head.append(script);
  }

  new PerformanceObserver((entries) => {
    for (const { name } of entries.getEntries()) loaded.add(new URL(name).pathname);
  }).observe({ type: "resource", buffered: true });
  Object.assign(window, { sitegenLive });
  document.head.append(
    Object.assign(document.createElement("link"), { rel: "stylesheet", href: "/.live/live.css" }),
  );
  document.addEventListener("visibilitychange", ask);
  addEventListener("load", () => setTimeout(ask));
})();
