// A card's controls: its category boxes, and the panels that open under them.

const template = document.querySelector("template[data-controls]");

let readingWanted = false;

const drafts = (root) => [...root.querySelectorAll("[data-with-answer]")];

// `earlier` are the controls that the card had before it was drawn again. What was typed in them stays.
export function addControls(card, earlier, keepTicks) {
  if (!template || card.querySelector(".controls") || "erased" in card.dataset) return;
  const controls = template.content.firstElementChild.cloneNode(true);
  const flags = card.dataset.flags.split(" ");
  const ticked = earlier && keepTicks ? categoriesOf(earlier) : flags;
  for (const box of controls.querySelectorAll("[name=categories]")) {
    box.checked = ticked.includes(box.value);
    box.parentElement.classList.toggle("flagged", flags.includes(box.value));
  }
  for (const control of controls.querySelectorAll("[data-needs]")) {
    if (!card.matches(control.dataset.needs)) control.remove();
  }
  card.querySelector(".sheet").append(controls);
  if (!earlier) return;
  drafts(earlier).forEach(({ value }, place) => {
    const input = drafts(controls)[place];
    input.value = value;
    input.closest("[data-panel]").hidden = !value;
  });
}

export const categoriesOf = (root) => [...root.querySelectorAll("[name=categories]:checked")].map((box) => box.value);

export const noteOn = (card) => drafts(card).map((input) => input.value.trim()).filter(Boolean).join("\n");

export function forgetNote(card, saved) {
  if (noteOn(card) === saved) for (const input of drafts(card)) input.value = "";
}

export function toggle(card, name) {
  const panel = card.querySelector(`[data-panel="${name}"]`);
  panel.hidden = !panel.hidden;
  if (name === "reading") readingWanted = !panel.hidden;
  panel.querySelector("input, button")?.focus();
  if (panel.closest(".context")) panel.scrollIntoView({ block: "nearest" });
}

export function showReading(card) {
  card.querySelector("[data-panel=reading]")?.toggleAttribute("hidden", !readingWanted);
}

export function foldMore(card, fold) {
  const button = card.querySelector("[data-more]");
  button?.setAttribute("aria-expanded", !(fold ?? button.ariaExpanded === "true"));
}
