// What a tab remembers: who it is and what can be undone, both across a reload, and what it has skipped.

const MOST_STEPS = 200;
const MOST_SKIPPED = 500;
const TAB = "muram tab";
const STEPS = `muram undo ${document.querySelector("[data-person]").dataset.person} ${location.pathname}`;

// The name is put back only as the page goes, so a duplicate of an open tab finds none and takes its own.
export const tab = sessionStorage.getItem(TAB) ?? String(crypto.getRandomValues(new Uint32Array(1))[0]);
sessionStorage.removeItem(TAB);

// Each has the `undo` that the server gave for an answer, the `resume` URL of a card that was passed over, or the
// `standing` that an author was given.
export const steps = JSON.parse(sessionStorage.getItem(STEPS) ?? "[]");

export const skipped = new Set();

export function addSkipped(id) {
  skipped.add(id);
  if (skipped.size > MOST_SKIPPED) skipped.delete(skipped.values().next().value);
}

export function dropStep(step) {
  if (steps.includes(step)) steps.splice(steps.indexOf(step), 1);
}

export function saveSteps() {
  const undoable = steps.filter((step) => step.undo || step.resume || step.standing);
  sessionStorage.setItem(STEPS, JSON.stringify(undoable.slice(-MOST_STEPS)));
}

addEventListener("pagehide", () => sessionStorage.setItem(TAB, tab));
