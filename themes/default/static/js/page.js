// Small comforts on every page. Nothing here is needed to read it.
"use strict";

(() => {
  /** @param {string} selector @returns {HTMLElement[]} */
  const all = (selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);

  function offerSchemes() {
    const { dataset } = document.documentElement;
    for (const button of all(".scheme-button")) {
      button.hidden = false;
      button.addEventListener("click", () => {
        const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
        dataset.scheme = (dataset.scheme ?? system) === "dark" ? "light" : "dark";
        try {
          if (dataset.scheme === system) localStorage.removeItem("sitegen.scheme");
          else localStorage.setItem("sitegen.scheme", dataset.scheme);
        } catch {
          // The choice then lasts for this page only.
        }
      });
    }
  }

  /** A static page cannot know how old it will be when it is read. */
  function showAges() {
    const relative = new Intl.RelativeTimeFormat("en");
    /** @type {[Intl.RelativeTimeFormatUnit, number][]} */
    const units = [["year", 31536e3], ["month", 2592e3], ["day", 86400], ["hour", 3600], ["minute", 60]];
    for (const time of document.querySelectorAll("time")) {
      const seconds = (Date.now() - Date.parse(time.dateTime)) / 1000;
      if (seconds < -60) continue;
      const [unit, length] = units.find(([, length]) => seconds >= length) ?? [];
      time.title ||= time.textContent ?? "";
      time.textContent = unit && length ? relative.format(-Math.floor(seconds / length), unit) : "just now";
    }
  }

  /** @param {HTMLElement} source */
  async function copy(source) {
    try {
      await navigator.clipboard.writeText(source.textContent ?? "");
      return true;
    } catch {
      getSelection()?.selectAllChildren(source); // there is no clipboard over plain HTTP
      return document.execCommand("copy");
    }
  }

  function offerCopying() {
    for (const source of all("[data-copy]")) {
      const button = Object.assign(document.createElement("button"), { className: "copy", textContent: "Copy" });
      button.setAttribute("aria-live", "polite");
      button.addEventListener("click", async () => {
        button.textContent = (await copy(source)) ? "Copied" : "Selected";
        button.classList.add("done");
        setTimeout(() => {
          button.textContent = "Copy";
          button.classList.remove("done");
        }, 1500);
      });
      (source.closest(".code-block") ?? source.parentElement)?.append(button);
    }
  }

  function offerFilters() {
    for (const input of /** @type {HTMLInputElement[]} */ (all("[data-filter]"))) {
      const table = /** @type {HTMLTableElement} */ (document.getElementById(input.dataset.filter ?? ""));
      const rows = [...table.tBodies[0].rows];
      const nothing = Object.assign(document.createElement("p"), { className: "no-match", role: "status" });
      table.after(nothing);
      input.hidden = false;
      input.addEventListener("input", () => {
        const words = input.value.toLowerCase().split(/\s+/);
        for (const row of rows) {
          const text = (row.textContent ?? "").toLowerCase();
          row.hidden = !words.every((word) => text.includes(word));
        }
        nothing.textContent = rows.every((row) => row.hidden) ? "Nothing here matches." : "";
      });
    }
  }

  function openTarget() {
    const target = document.querySelector(":target");
    if (target instanceof HTMLDetailsElement) target.open = true;
  }

  /** A diagram wider than the screen starts at the page's own node. */
  function centreDiagrams() {
    for (const box of document.querySelectorAll(".diagram .focus")) {
      const frame = /** @type {HTMLElement} */ (box.closest(".diagram"));
      const [inner, outer] = [box.getBoundingClientRect(), frame.getBoundingClientRect()];
      frame.scrollLeft += inner.left - outer.left - (outer.width - inner.width) / 2;
    }
  }

  offerSchemes();
  showAges();
  offerCopying();
  offerFilters();
  addEventListener("load", openTarget);
  addEventListener("load", centreDiagrams);
  addEventListener("hashchange", openTarget);
  setInterval(showAges, 60_000);
})();
