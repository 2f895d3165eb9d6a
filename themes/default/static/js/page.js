// Small comforts on every page. Nothing here is needed to read it.
"use strict";

// Messages, as in `sitegen/site/language/messages.py`. They are in this file because every theme loads it.
const LANGUAGE = document.documentElement.lang || "en";

/** @type {{ pluralForm: (count: number) => number, texts: Record<string, string[]> } | undefined} */
const TRANSLATIONS = /** @type {any} */ (window).MESSAGES;

/** @typedef {Record<string, string | number>} Values */

/** @type {(text: string, values: Values) => string} */
const filled = (text, values) => text.replace(/\{(\w+)\}/g, (whole, name) => String(values[name] ?? whole));

/** @type {(message: string, values?: Values) => string} */
const _ = (message, values = {}) => filled(TRANSLATIONS?.texts[message]?.[0] ?? message, values);

/** @type {(context: string, message: string, values?: Values) => string} */
const pgettext = (context, message, values = {}) =>
  filled(TRANSLATIONS?.texts[`${context}\x04${message}`]?.[0] ?? message, values);

/** @type {(singular: string, plural: string, count: number, values?: Values) => string} */
const ngettext = (singular, plural, count, values = {}) => {
  const text = TRANSLATIONS?.texts[singular]?.[TRANSLATIONS.pluralForm(count)] ?? (count === 1 ? singular : plural);
  return filled(text, { count: count.toLocaleString(LANGUAGE), ...values });
};

/** @typedef {[at: number, steps: [number, string][]]} Ageing From `sitegen/site/text/ageing.py`. */

/** @type {(count: number, unit: string) => string} */
const timeSpan = (count, unit) => count.toLocaleString(LANGUAGE, { style: "unit", unit, unitDisplay: "long" });

/** @param {Ageing | null} ageing What a label says by now; nothing while it still holds. */
function agedText(ageing) {
  if (!ageing) return;
  const [[at, steps], now] = [ageing, Date.now() / 1000];
  const hours = Math.floor((now - at) / 3600);
  const text = steps.findLast(([from]) => from < now)?.[1];
  return text?.replace("{age}", () => (hours < 48 ? timeSpan(hours, "hour") : timeSpan(Math.floor(hours / 24), "day")));
}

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
    const relative = new Intl.RelativeTimeFormat(LANGUAGE);
    /** @type {[Intl.RelativeTimeFormatUnit, number][]} */
    const units = [["year", 31536e3], ["month", 2592e3], ["day", 86400], ["hour", 3600], ["minute", 60]];
    for (const time of /** @type {HTMLTimeElement[]} */ (all("time:not([data-fixed])"))) {
      const seconds = (Date.now() - Date.parse(time.dateTime)) / 1000;
      if (seconds < -60) continue;
      const [unit, length] = units.find(([, length]) => seconds >= length) ?? [];
      time.title ||= time.textContent ?? "";
      time.textContent = unit && length ? relative.format(-Math.floor(seconds / length), unit) : _("just now");
    }
  }

  /** A pass stops speaking of the present. */
  function ageLabels() {
    const now = Date.now() / 1000;
    for (const holder of all("[data-later]")) {
      const aged = agedText([Number(holder.dataset.at), JSON.parse(holder.dataset.later ?? "")]);
      if (!aged) continue;
      const label = "tally" in holder.dataset ? holder.querySelector(".tally > :last-child") : holder;
      if (!(label instanceof HTMLElement)) continue;
      if (label.textContent !== aged) label.textContent = aged;
      label.className = label.className.replace(/is-(pass|untested)/, "is-outdated");
      label.hidden = false;
      if (label.closest(".as-of")) document.documentElement.classList.add("aged");
    }
    for (const tile of all("[data-expiries]")) ageTally(tile, now);
  }

  /** Moves the sources that have expired out of the count of fresh ones. @param {HTMLElement} tile @param {number} now */
  function ageTally(tile, now) {
    const times = (tile.dataset.expiries ?? "").split(" ");
    const count = times.filter((at) => Number(at) < now).length;
    if (!count) return;
    const fresh = tile.querySelector(".tally .is-pass");
    const expired = tile.querySelector(".expired") ?? document.createElement("span");
    expired.className = "status is-outdated expired";
    expired.textContent = ngettext("{count} may be stale", "{count} may be stale", count);
    fresh?.before(expired);
    if (count < times.length && fresh) fresh.textContent = ngettext("{count} fresh", "{count} fresh", times.length - count);
    else fresh?.remove();
    tile.classList.toggle("aged", count === times.length);
  }

  /** A site that was not told its address learns it from where it is read. */
  function fillAddresses() {
    if (!location.protocol.startsWith("http")) return;
    const address = new URL(document.documentElement.dataset.root || ".", location.href).href;
    for (const place of all("[data-address]")) place.textContent = address;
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
      const button = Object.assign(document.createElement("button"), { className: "copy", textContent: _("Copy") });
      button.setAttribute("aria-live", "polite");
      button.addEventListener("click", async () => {
        button.textContent = (await copy(source)) ? _("Copied") : _("Selected");
        button.classList.add("done");
        setTimeout(() => {
          button.textContent = _("Copy");
          button.classList.remove("done");
        }, 1500);
      });
      (source.closest(".code-block") ?? source.parentElement)?.append(button);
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
  ageLabels();
  fillAddresses();
  offerCopying();
  addEventListener("load", openTarget);
  addEventListener("load", centreDiagrams);
  addEventListener("hashchange", openTarget);
  setInterval(showAges, 60_000);
  setInterval(ageLabels, 60_000);
})();
