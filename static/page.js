// What every page has: keys, dialogs, confirmations, blurred words and live counts.

const COUNTS_EVERY_MS = 10000;
// A run of decisions shares one count, and none of them waits for it.
const COUNT_AFTER_SAVE_MS = 500;
const BLURRED = ".said[lang], .veiled, mark";

export const inFigures = (count) => count.toLocaleString("en");

export function showCounts(counts) {
  for (const [name, count] of Object.entries(counts ?? {})) {
    for (const element of document.querySelectorAll(`[data-count="${name}"]`)) {
      element.textContent = inFigures(count);
      element.classList.toggle("none", String(count) === "0");
    }
  }
  if (counts && "urgent" in counts) {
    document.title = (counts.urgent ? `(${counts.urgent}) ` : "") + document.title.replace(/^\(\d+\) /, "");
  }
}

export const isTyping = (event) => event.target.matches("input:not([type=checkbox]), textarea, select");

export const isShortcut = (event) =>
  !(isTyping(event) || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]"));

// A narrow window folds some controls away, and their keys work all the same.
const isUsable = (control) =>
  !control.closest("[inert]") && (control.checkVisibility() || (control.closest(".more, .menu") && !control.hidden));

// A key presses the control that shows it. `code` is the physical key, the same under any layout.
document.addEventListener("keydown", (event) => {
  if (!isShortcut(event)) return;
  const code = event.key === "?" ? "Slash" : event.code.replace("NumpadEnter", "Enter").replace("Numpad", "Digit");
  // Enter belongs to a link or button that was reached with Tab.
  if (code === "Enter" && event.target.matches(":is(a, button, summary):focus-visible:not(.card *)")) return;
  const key = `[data-key="${code}"]`;
  const controls = [`.card.current ${key}`, `${key}:not(.card *)`].flatMap((one) => [...document.querySelectorAll(one)]);
  const control = controls.find(isUsable);
  if (!control) return;
  event.preventDefault();
  // Or a later Enter would press the button that was last clicked.
  if (event.target.matches("button")) event.target.blur();
  // A key held down must not decide a run of comments unread.
  if (!event.repeat) control.click();
});

document.addEventListener("click", (event) => {
  const opener = event.target.closest("[data-open]");
  if (opener) document.getElementById(opener.dataset.open).showModal();
  const unfolder = event.target.closest("[data-unfold]");
  if (unfolder) {
    const folded = document.getElementById(unfolder.getAttribute("aria-controls")).toggleAttribute("hidden");
    unfolder.ariaExpanded = String(!folded);
  }
  const revealer = event.target.closest("[data-reveal]");
  if (revealer) (revealer.closest(".card") ?? document.body).classList.toggle("revealed");
  const blurred = event.target.closest(BLURRED);
  if (blurred && getComputedStyle(blurred).filter !== "none") {
    event.preventDefault();
    blurred.classList.add("revealed");
  }
});

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// On a phone each row of such a table is a block, in which a cell carries its column's heading.
function labelCells() {
  for (const table of document.querySelectorAll("table.stacks")) {
    const headings = table.tHead.rows[0].cells;
    for (const cell of table.querySelectorAll("tbody td")) {
      const heading = headings[cell.cellIndex];
      if (!("evident" in heading.dataset)) cell.dataset.label = heading.textContent;
    }
  }
}

labelCells();
document.addEventListener("htmx:afterSwap", labelCells);

// On a phone these are rows that scroll sideways.
for (const current of document.querySelectorAll(":is(.side, .tabs) [aria-current]")) {
  const row = current.parentElement;
  row.scrollLeft = current.offsetLeft - (row.clientWidth - current.clientWidth) / 2;
}

// Also while the tab is in the background, where its title is all that shows.
const countsUrl = document.querySelector("[data-counts-url]")?.dataset.countsUrl;
let countSoon;

async function count() {
  countSoon = null;
  const response = await fetch(countsUrl, { headers: { Accept: "application/json" } }).catch(() => null);
  if (response?.ok) showCounts(await response.json().catch(() => null));
}

if (countsUrl) {
  setInterval(count, COUNTS_EVERY_MS);
  document.body.addEventListener("card-saved", () => (countSoon ??= setTimeout(count, COUNT_AFTER_SAVE_MS)));
}
