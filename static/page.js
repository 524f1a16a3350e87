// What every page has: keys, dialogs, confirmations and live counts.

const COUNTS_EVERY_MS = 10000;

export function showCounts(counts) {
  for (const [name, count] of Object.entries(counts ?? {})) {
    for (const element of document.querySelectorAll(`[data-count="${name}"]`)) {
      element.textContent = count.toLocaleString("en");
    }
  }
}

// A key presses the control that shows it. `code` is the physical key, the same under any layout.
document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("input:not([type=checkbox]), textarea, select");
  if (typing || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  const code = event.key === "?" ? "Slash" : event.code.replace("Numpad", "Digit");
  const key = `[data-key="${code}"]`;
  const control = document.querySelector(`.card.current ${key}, ${key}:not(.card *)`);
  if (!control?.checkVisibility()) return;
  event.preventDefault();
  // A key held down must not decide a run of comments unread.
  if (!event.repeat) control.click();
});

document.addEventListener("click", (event) => {
  const opener = event.target.closest("[data-open]");
  if (opener) document.getElementById(opener.dataset.open).showModal();
});

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

const countsUrl = document.querySelector("[data-counts-url]")?.dataset.countsUrl;
if (countsUrl) {
  setInterval(async () => {
    if (document.hidden) return;
    const response = await fetch(countsUrl, { headers: { Accept: "application/json" } }).catch(() => null);
    if (response?.ok) showCounts(await response.json());
  }, COUNTS_EVERY_MS);
}
