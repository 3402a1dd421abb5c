// Keyboard and mouse handlers of the review page.

import { openPreview } from "../page.js";
import { ReviewController } from "./controller.js";
import { renderError, renderSenses } from "./render.js";
import { CardEditor } from "./editing.js";
import { submitSenseName } from "./naming.js";
import { showNextContexts, showContexts } from "./samples.js";

const controller = new ReviewController(document.getElementById("desk"));
const cardEditor = new CardEditor(controller);
const getVisibleCard = () => controller.element.querySelector(".card:not([hidden])");
const findInCard = (selector) => getVisibleCard().querySelector(selector);
// When a field is disabled, the text typed for it must not trigger shortcuts.
const KEY_SUPPRESSION_MS = 1000;
let suppressKeysUntil = 0;
// A burst of keys that began before a card appeared is not meant for that card.
const KEY_BURST_GAP_MS = 300;
let burstEndTime = 0;

const KEY_HANDLERS = {
  a: () => {
    const suggestion = controller.termView.isOpen(controller.termView.card) && controller.termView.getSuggestion(controller.termView.card);
    if (suggestion) controller.submitVerdict(suggestion);
  },
  n: () => focusField("name"),
  "/": () => focusField("find"),
  r: () => focusField("comment"),
  i: () => openPreview(`${document.body.dataset.projectUrl}guidelines/`),
  e: () => cardEditor.openDialog(),
  p: () => controller.getField("partly").click(),
  u: () => controller.submitVerdict({ kind: "unclear" }),
  x: () => controller.submitVerdict({ kind: "not-a-sense" }),
  t: () => controller.acceptDuplicates(),
  s: () => controller.showNextOpenCard(),
  z: () => controller.undoLastAction(),
  j: () => controller.moveSelection(1),
  k: () => controller.moveSelection(-1),
  "]": () => controller.showNextTerm(),
  c: () => showNextContexts(getVisibleCard()),
  o: () => openPreview(findInCard("a.line").href),
  "?": () => document.getElementById("keys").showModal(),
};
for (let index = 0; index < 9; index++) KEY_HANDLERS[index + 1] = () => submitOverlap(index);

function submitOverlap(index) {
  const sense = controller.termView.offeredSenses[index];
  if (sense) controller.submitVerdict({ kind: controller.getField("partly").checked ? "partly" : "wholly", sense });
}

function addNewSense() {
  const name = controller.getField("name").value.trim().replace(/\s+/g, " ");
  if (name) controller.submitVerdict({ kind: "new", name });
}

function focusField(name) {
  if (!controller.canJudge) suppressKeysUntil = performance.now() + KEY_SUPPRESSION_MS;
  controller.getField(name).focus();
  controller.getField(name).select();
}

function highlightSense(index) {
  controller.termView.highlightedIndex = Math.max(0, Math.min(index, controller.termView.offeredSenses.length - 1));
  renderSenses(controller.termView);
}

const getFocusedField = () => (document.activeElement.matches("input:not([type=checkbox]), textarea, select") ? document.activeElement : null);

/** Returns whether `key` was handled. */
function handleKey(key) {
  if (performance.now() < suppressKeysUntil) {
    suppressKeysUntil = key === "Enter" || key === "Escape" ? 0 : performance.now() + KEY_SUPPRESSION_MS;
    return true;
  }
  const field = getFocusedField();
  const commentHandlers = { Enter: () => field.blur() };
  const nameHandlers = { Enter: addNewSense };
  const searchHandlers = {
    Enter: () => submitOverlap(Math.max(0, controller.termView.highlightedIndex)),
    ArrowDown: () => highlightSense(controller.termView.highlightedIndex + 1),
    ArrowUp: () => highlightSense(controller.termView.highlightedIndex - 1),
  };
  let action = KEY_HANDLERS[key.toLowerCase()];
  if (field) action = key === "Escape" ? () => controller.showCard(controller.termView.card) : { name: nameHandlers, find: searchHandlers, comment: commentHandlers }[field.name]?.[key];
  if (!action) return false;
  const isCardHidden = controller.isBusy || controller.placeholder;
  const needsCard = controller.isBusy || !"zk?i".includes(key.toLowerCase());
  if (needsCard && (isCardHidden || performance.now() < burstEndTime)) {
    if (isCardHidden) burstEndTime = performance.now() + KEY_BURST_GAP_MS;
    if ("n/r".includes(key.toLowerCase())) suppressKeysUntil = performance.now() + KEY_SUPPRESSION_MS;
    return true;
  }
  burstEndTime = 0;
  action();
  return true;
}

document.addEventListener("keydown", (event) => {
  const isShortcut = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  if (isShortcut || event.isComposing || document.querySelector("dialog[open]")) return;
  // Ignore auto-repeat, which would judge consecutive cards.
  if (event.repeat && !getFocusedField() && !"jk".includes(event.key)) return;
  if (handleKey(event.key)) event.preventDefault();
});

controller.element.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (!button || controller.isBusy) return;
  const { key, go, sample } = button.dataset;
  if (key) KEY_HANDLERS[key]();
  if (go) controller.showCard(controller.termView.getCard(Number(go)));
  if (sample) showContexts(getVisibleCard(), button);
});

controller.element.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!controller.isBusy) addNewSense();
});

document.getElementById("peek").addEventListener("submit", (event) => {
  if (!event.target.dataset.names) return;
  event.preventDefault();
  submitSenseName(controller, event.target);
});

controller.element.addEventListener("input", ({ target }) => target.name === "find" && highlightSense(0));
controller.element.addEventListener("change", ({ target }) => target.name === "comment" && controller.saveComment(target.value.trim()));
document.getElementById("edit-error").addEventListener("click", () => renderError(""));
