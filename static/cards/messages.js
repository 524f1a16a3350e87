// What the page says. News of success replaces itself; a refusal stays, on its own card, until it has been seen.

import { bringBack, putAway, view } from "./view.js";

const status = view.querySelector("[data-status]");

export const words = status.dataset;

// The controls stand on the footer, so however tall a message makes it, it covers none of them.
new ResizeObserver(([{ target }]) => {
  document.documentElement.style.setProperty("--footer", `${target.offsetHeight}px`);
}).observe(status.parentElement);

export function say(message, failed = false) {
  status.textContent = message;
  status.classList.toggle("failed", failed);
}

function showAlert(selector, message) {
  const alert = view.querySelector(selector);
  alert.hidden = !message;
  alert.querySelector("span").textContent = message;
}

export const showLoadError = (message) => showAlert("[data-load-error]", message);
export const showProblem = (message) => showAlert("[data-problem]", message);
export const dismissProblem = () => showProblem("");

function addNotice(card, message) {
  const notice = view.querySelector("[data-card-notice]").content.firstElementChild.cloneNode(true);
  notice.querySelector("span").textContent = message;
  card.querySelector(".card-notice")?.remove();
  (card.querySelector(".sheet") ?? card).prepend(notice);
  bringBack(card, { unasked: true });
  return notice;
}

// The card is as it was seen, so it can be answered again at once.
export function returnUnsaved(card, message) {
  addNotice(card, `${words.back} ${message}`).querySelector("button").remove();
  say(words.unsaved, true);
}

// It takes no answer until the notice is acknowledged. Then it `stays` to be answered, or goes.
export function returnRefused(card, message, stays) {
  addNotice(card, message).toggleAttribute("data-stays", stays);
  card.classList.add("refused");
  lock(card, true);
  say("");
}

export function acknowledge(card) {
  const notice = card.querySelector(".card-notice");
  notice.remove();
  card.classList.remove("refused");
  lock(card, false);
  if ("stays" in notice.dataset) return;
  putAway(card);
  card.remove();
}

function lock(card, locked) {
  for (const part of card.querySelectorAll(".controls, .label-controls, form")) part.inert = locked;
}
