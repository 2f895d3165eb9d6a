// @ts-check
// Added to pages by `sitegen docs serve --watch`: reloads after a build, and shows errors over the page.
(() => {
  "use strict";

  /** @typedef {{ build: string, revision: string, error: string }} State */

  const RETRY_MS = 1000;
  const DISMISSED = "sitegen.dismissed";
  const build = document.currentScript?.dataset.build;
  let seen = "";
  let waiting = false;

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
    const dismiss = withText("button", "Dismiss");
    dismiss.addEventListener("click", () => {
      overlay?.remove();
      sessionStorage.setItem(DISMISSED, seen);
    });
    const details = Object.assign(withText("pre", error), { tabIndex: 0 });
    overlay = Object.assign(document.createElement("div"), { id: "live-error", role: "alert" });
    overlay.append(withText("strong", "The project has an error"), dismiss, details);
    overlay.append(withText("p", "Save a fix and this page will update by itself."));
    document.body.append(overlay);
  }

  /** @param {State} state */
  function sitegenLive(state) {
    if (state.build !== build) location.reload();
    else if (![seen, sessionStorage.getItem(DISMISSED)].includes(state.revision)) show(state.error);
    seen = state.revision;
  }

  /** The server holds each request until something changes. A hidden tab asks for nothing. */
  function ask() {
    if (waiting || document.hidden) return;
    waiting = true;
    const script = Object.assign(document.createElement("script"), { src: `/.live/state.js?seen=${seen}` });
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

  Object.assign(window, { sitegenLive });
  document.head.append(
    Object.assign(document.createElement("link"), { rel: "stylesheet", href: "/.live/live.css" }),
  );
  document.addEventListener("visibilitychange", ask);
  addEventListener("load", () => setTimeout(ask));
})();
