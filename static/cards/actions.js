// What a person does with a card. The display moves on at once, and is put right if the server disagrees.

import { inFigures } from "../page.js";
import { addSkipped, dropStep, saveSteps, skipped, steps } from "./memory.js";
import { acknowledge, returnRefused, returnUnsaved, say, showLoadError, showProblem, words } from "./messages.js";
import { categoriesOf, forgetNote, noteOn } from "./panels.js";
import { inTurn, isBusy, post } from "./server.js";
import { bringBack, cardList, cardWithId, currentCard, keepsCards, oneAtATime, parse, putAway, redraw, show, take, view } from "./view.js";

const { nextUrl, answerUrl, undoUrl } = view.dataset;

const refusals = new WeakMap();

let undosWaiting = 0;

function refresh() {
  show();
  saveSteps();
  view.querySelector("[data-undo]").disabled = !steps.length;
  view.querySelector("[data-unskip]")?.toggleAttribute("hidden", !skipped.size);
  const failed = !view.querySelector("[data-load-error]").hidden;
  if (failed || !isBusy()) view.querySelector("[data-empty]")?.toggleAttribute("hidden", failed || Boolean(currentCard()));
}

function send(work) {
  inTurn(work, refresh);
  refresh();
}

function saved() {
  showLoadError("");
  document.body.dispatchEvent(new Event("card-saved"));
}

export function load() {
  if (!nextUrl) return refresh();
  send(async () => {
    try {
      take((await post(nextUrl)).cards);
      showLoadError("");
    } catch (error) {
      showLoadError(error.message);
    }
  });
}

// What was asked of a card before its refusal was known is void, and the notice says why.
function sendAbout(card, step, work) {
  const known = refusals.get(card);
  send(() => (refusals.get(card) === known ? work() : dropStep(step)));
}

// The revision is read as the request goes, since the person's own changes before it have raised it.
async function postAbout(card, url, fields, step) {
  try {
    const answer = await post(url, { ...fields, revision: card.dataset.revision });
    forgetNote(card, fields.note);
    saved();
    return answer;
  } catch (error) {
    dropStep(step);
    skipped.delete(card.dataset.id);
    if (!error.refused) return returnUnsaved(card, error.message);
    refusals.set(card, error);
    const [fresh] = parse(error.answer.cards ?? "");
    if (fresh) forgetNote(card, fields.note);
    returnRefused(fresh ? redraw(card, fresh) : card, error.message, Boolean(error.answer.stays));
  }
}

export function answer(card, button) {
  const { action, done } = button.dataset;
  const fields = {
    action,
    note: noteOn(card),
    categories: "withoutCategories" in button.dataset ? [] : categoriesOf(card),
    as_of: card.dataset.asOf,
    shown: [...card.querySelectorAll("[data-shown]")].map((copy) => copy.dataset.shown),
  };
  const step = { id: card.dataset.id };
  steps.push(step);
  if (!keepsCards) putAway(card);
  say(`${done}.`);
  sendAbout(card, step, async () => {
    const result = await postAbout(card, answerUrl.replace(/0\/$/, `${step.id}/`), fields, step);
    if (!result) return;
    step.undo = result.undo;
    if (result.decided > 1) say(`${done}. ${words.several} ${inFigures(result.decided)}`);
    if (keepsCards) redraw(card, parse(result.cards)[0]);
    else take(result.cards);
    if (oneAtATime) card.remove();
  });
}

// `path` is where what was typed on the card goes.
export function skip(card, done, path = "note/") {
  const { id, url } = card.dataset;
  const note = noteOn(card);
  const step = { id, resume: `${url}resume/`, asked: path !== "note/" };
  steps.push(step);
  putAway(card);
  say(`${done}.`);
  sendAbout(card, step, async () => {
    if (note && !(await postAbout(card, url + path, { note }, step))) return;
    step.made = true;
    addSkipped(id);
    card.remove();
  });
  load();
}

export function goOn(card) {
  acknowledge(card);
  load();
}

export function unskip() {
  skipped.clear();
  load();
}

// A note, a question, a language or an author's standing comes back as the card, drawn again.
export function submit(card, form, submitter) {
  const { path, done = words.saved } = form.dataset;
  document.activeElement.blur();
  if ("passesOn" in form.dataset && oneAtATime) return skip(card, done, path);
  const fields = { ...Object.fromEntries(new FormData(form, submitter)), note: noteOn(card) };
  const { id, url } = card.dataset;
  // Trust is one key, and next to Undo's. Only an ordinary author's card has it.
  const step = fields.standing && card.querySelector("[name=standing][value=trusted]") ? { id } : null;
  if (step) steps.push(step);
  sendAbout(card, step, async () => {
    const result = await postAbout(card, url + path, fields, step);
    if (!result) return;
    if (step) step.standing = { url: url + path, given: fields.standing };
    redraw(card, parse(result.cards)[0]);
    if (!card.hidden) say(`${words[fields.standing] ?? done}.`);
  });
}

export function undo() {
  const step = steps.pop();
  // Until the card is back, a key must not land on the one behind it.
  cardList.inert = ++undosWaiting > 0;
  send(async () => {
    try {
      if (step.standing) await makeOrdinaryAgain(step);
      else if (step.undo || step.made) await takeBack(step);
    } catch (error) {
      if (!error.refused) steps.push(step);
      showProblem(error.message);
    } finally {
      cardList.inert = --undosWaiting > 0;
    }
  });
}

async function makeOrdinaryAgain({ id, standing }) {
  const result = await post(standing.url, { standing: "", instead_of: standing.given });
  const [card, [fresh]] = [cardWithId(id), parse(result.cards)];
  // The sheet stays as it was seen, so that a comment edited meanwhile is still refused and pointed out.
  card?.querySelector(".context").replaceWith(fresh.querySelector(".context"));
  say(`${words.ordinary}.`);
}

async function takeBack(step) {
  const result = await (step.undo ? post(undoUrl, { undo: step.undo }) : post(step.resume, { asked: step.asked }));
  const [fresh] = parse(result.cards);
  skipped.delete(step.id);
  saved();
  // Of a flood, the comment that comes back may be another than the one that was shown.
  if (fresh) {
    const old = cardWithId(fresh.dataset.id);
    bringBack(old ? redraw(old, fresh) : fresh);
  }
  say(result.message || `${words.undone}.`, Boolean(result.message));
}
