// Cards that are answered by key or by thumb, for moderators and annotators. A view with a next URL shows one at a
// time and keeps a few ready, so that the next is there at once; without one it is a list.

import { answer, goOn, load, skip, submit, undo, unskip } from "./cards/actions.js";
import { dismissProblem, say } from "./cards/messages.js";
import { foldMore, toggle } from "./cards/panels.js";
import { isBusy, releaseCards } from "./cards/server.js";
import { allCards, currentCard, isSettling, oneAtATime, openCards, show, view } from "./cards/view.js";
import { isShortcut } from "./page.js";

const LOAD_EVERY_MS = 3000;
// No one reads a comment in this time, so a second tap within it was meant for the first.
const DOUBLE_TAP_MS = 400;
const FINGER_PX = 30;

let tap = { timeStamp: -Infinity };

const isNear = (one, other) => Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY) < FINGER_PX;

// By then something else is under the finger: the next comment's answer, or one of its boxes or links, or Trust.
// A key's click has no detail, and is never held back. Nor is a quick reach for Undo.
view.addEventListener(
  "click",
  (event) => {
    if (!event.detail || event.timeStamp - tap.timeStamp >= DOUBLE_TAP_MS) return;
    if (event.target.closest("[data-undo]") && !isNear(event, tap)) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

view.addEventListener("click", (event) => {
  const card = event.target.closest(".card");
  const button = event.target.closest("button");
  if (card?.closest("[inert]")) return;
  if (card && !event.target.matches("[name=selected]")) show(card);
  if (!button) return;
  const does = button.dataset;
  const movesOn = "action" in does || "skip" in does || "seen" in does;
  if (movesOn && isSettling()) return;
  if (movesOn && event.detail) tap = event;
  if (card && !("more" in does)) foldMore(card, true);
  if ("action" in does) answer(card, button);
  else if ("skip" in does) skip(card, does.done);
  else if ("seen" in does) goOn(card);
  else if ("undo" in does) undo();
  else if ("unskip" in does) unskip();
  else if ("dismiss" in does) dismissProblem();
  else if ("toggle" in does) toggle(card, does.toggle);
  else if ("more" in does) foldMore(card);
  else if ("context" in does) card.querySelector(".context").scrollIntoView();
  else if ("copy" in does) copy(card.querySelector("[data-to-copy]"), does.done);
});

// The clipboard is closed to a page that is not served over HTTPS, so the text is also left selected.
async function copy(element, done) {
  getSelection().selectAllChildren(element);
  await (navigator.clipboard?.writeText(element.textContent) ?? document.execCommand("copy"));
  say(done);
}

view.addEventListener("submit", (event) => {
  const card = event.target.closest(".card");
  if (!card) return;
  event.preventDefault();
  submit(card, event.target, event.submitter);
});

document.addEventListener("keydown", (event) => {
  const panel = event.target.closest("[data-panel]");
  if (panel && event.key === "Escape") {
    event.target.blur();
    panel.hidden = true;
  }
  if (event.key === "Enter" && event.target.matches("[data-with-answer]") && !event.target.form) event.target.blur();
  const move = { KeyJ: 1, KeyK: -1 }[event.code];
  if (!move || oneAtATime || !isShortcut(event)) return;
  const cards = openCards();
  show(cards[cards.indexOf(currentCard()) + move] ?? currentCard());
  currentCard()?.scrollIntoView({ block: "nearest" });
});

// A bulk decision covers the selected rows as they were shown.
document.getElementById("bulk")?.addEventListener("formdata", ({ formData }) => {
  for (const card of allCards().filter((one) => one.querySelector("[name=selected]:checked"))) {
    formData.append("revisions", card.dataset.revision);
    for (const copy of card.querySelectorAll("[data-shown]")) formData.append("shown", copy.dataset.shown);
  }
});

addEventListener("beforeunload", (event) => {
  if (oneAtATime ? allCards().some((card) => card.hidden) : isBusy()) event.preventDefault();
});
addEventListener("pagehide", releaseCards);
// A page that comes back from the browser's cache has given its cards up.
addEventListener("pageshow", (event) => event.persisted && location.reload());

setInterval(() => {
  const wanting = !openCards().length || view.querySelector("[data-load-error]:not([hidden])");
  if (wanting && !document.hidden && !isBusy()) load();
}, LOAD_EVERY_MS);

load();
show();
