// Adjudication shortcuts. A key clicks or focuses the control with the matching `data-key`.
// A ruling or its undo goes through the decision queue, and the response names the next page.

import { decisionQueue } from "./decision_queue.js";
import { openPreview } from "./page.js";
import { showNextContexts, showContexts } from "./review/samples.js";

const rulingForm = document.getElementById("ruling");
const card = document.querySelector(".card");
let isLeaving = false;

const isFromThisPage = (entry) => entry.page === location.pathname;
const isWaiting = () => isLeaving || decisionQueue.entries.some(isFromThisPage);

function renderWaiting() {
  document.querySelector(".case")?.setAttribute("aria-busy", isWaiting());
}

function activateControl(control) {
  if (!control.matches("input, select")) return control.click();
  control.focus();
  control.select?.();
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const isShortcut = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  if (isShortcut || event.isComposing || document.querySelector("dialog[open]")) return;
  if (target.matches("input, select")) {
    if (key !== "Enter" && key !== "Escape") return;
    // By default, Enter submits with the form's first button, which selects the first reviewer's verdict.
    event.preventDefault();
    target.blur();
    if (key === "Enter") rulingForm.querySelector(`[name=kind][value="${target.dataset.enter}"]`)?.click();
    return;
  }
  if (event.repeat || isWaiting()) return;
  const control = document.querySelector(`[data-key="${CSS.escape(key.toLowerCase())}"]`);
  if (control) activateControl(control);
  else if (card && key === "c") showNextContexts(card);
  else if (card && key === "o") openPreview(card.querySelector("a.line").href);
  else return;
  event.preventDefault();
});

document.addEventListener("click", ({ target }) => {
  if (target.dataset.sample) showContexts(card, target);
  const { undoes, description } = target.closest("[data-undoes]")?.dataset ?? {};
  if (undoes && !isWaiting()) decisionQueue.addUndo(undoes, { description, page: location.pathname });
});

rulingForm?.addEventListener("submit", (event) => {
  event.preventDefault();
  const requiredField = rulingForm.elements[event.submitter?.dataset.needs];
  if (requiredField && !requiredField.value.trim()) return requiredField.focus();
  if (isWaiting()) return;
  const fields = [...new FormData(rulingForm, event.submitter)].filter(([name, value]) => value && name !== "csrfmiddlewaretoken");
  const { url, description } = rulingForm.dataset;
  decisionQueue.addEntry({ url, body: Object.fromEntries(fields), description, noun: "ruling", label: "ruling", page: location.pathname });
});

decisionQueue.addEventListener("change", renderWaiting);
decisionQueue.subscribe((entry, { next }) => {
  if (!isFromThisPage(entry)) return;
  isLeaving = true;
  // After a rejection, the reloaded page has the case's current state and the queue's notice.
  if (next) location.assign(next);
  else location.reload();
});
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
renderWaiting();
