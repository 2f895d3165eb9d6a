// Runs before the first paint, so that a reader who chose light or dark never sees the other.
"use strict";

try {
  const chosen = localStorage.getItem("sitegen.scheme");
  if (chosen) document.documentElement.dataset.scheme = chosen;
} catch {
  // Storage can be forbidden; the system's scheme then holds.
}
