// Keyboard labelling of a sample. The page advances immediately and the decision queue sends the answers.

import { decisionQueue } from "./decision_queue.js";
import { openPreview } from "./page.js";

const MAX_SHORTCUT_SENSES = 9;
const root = document.getElementById("labelling");
const checks = [...root.querySelectorAll("[data-check]")];
const senseButtons = [...root.querySelectorAll("[data-sense]")];
const searchInput = root.querySelector("input");
/** The answers that the server has confirmed, oldest first, as {token, check, label}. */
let savedAnswers = JSON.parse(document.getElementById("answers").textContent);
let currentIndex;

const isForThisSample = (entry) => entry.sample === root.dataset.url;
const findCheckIndex = (checkId) => checks.findIndex((check) => Number(check.dataset.check) === checkId);
const describeCheck = (index) => `${root.dataset.title}, context ${index + 1}`;

/** Returns `answers` after the queue entry, which is an answer or an undo. */
function applyEntry(answers, { body: { token, check, undoes }, label }) {
  const otherAnswers = answers.filter((answer) => answer.token !== (undoes ?? token));
  return undoes ? otherAnswers : [...otherAnswers, { token, check, label }];
}

const listAnswers = () => decisionQueue.entries.filter(isForThisSample).reduce(applyEntry, savedAnswers);
const getAnswerLabel = (check, answers = listAnswers()) => answers.findLast((answer) => answer.check === Number(check.dataset.check))?.label ?? "";

function renderAnswer() {
  const check = checks[currentIndex];
  if (!check) return;
  const label = getAnswerLabel(check);
  const badge = check.querySelector(".badge");
  if (badge.textContent !== label) badge.textContent = label;
  badge.hidden = !label;
}

function showCheck(requestedIndex) {
  currentIndex = Math.max(0, Math.min(requestedIndex, checks.length));
  checks.forEach((check, index) => (check.hidden = index !== currentIndex));
  root.querySelector("[data-end]").hidden = currentIndex < checks.length;
  renderAnswer();
  if (searchInput) searchInput.value = "";
  searchInput?.blur();
  filterSenses();
}

function filterSenses() {
  const words = searchInput?.value.toLowerCase().split(/\s+/) ?? [];
  const offeredSenses = senseButtons.filter((sense) => words.every((word) => sense.lastChild.textContent.toLowerCase().includes(word))).slice(0, MAX_SHORTCUT_SENSES);
  for (const sense of senseButtons) {
    sense.hidden = !offeredSenses.includes(sense);
    sense.dataset.key = sense.firstChild.textContent = offeredSenses.indexOf(sense) + 1 || "";
  }
}

function submitAnswer(button) {
  if (!checks[currentIndex]) return;
  const { answer, sense } = button.dataset;
  const { url } = root.dataset;
  const body = { check: Number(checks[currentIndex].dataset.check), answer, sense };
  decisionQueue.addEntry({ url, body, description: describeCheck(currentIndex), noun: "answer", label: button.lastChild.textContent, sample: url });
  // A sense selected through search takes over the last shortcut key that no answer has used.
  button.dataset.used = true;
  const unusedIndex = senseButtons.slice(0, MAX_SHORTCUT_SENSES).findLastIndex((sense) => !sense.dataset.used);
  const senseIndex = senseButtons.indexOf(button);
  if (senseIndex >= MAX_SHORTCUT_SENSES && unusedIndex >= 0) {
    [senseButtons[unusedIndex], senseButtons[senseIndex]] = [button, senseButtons[unusedIndex]];
    searchInput.parentElement.after(...senseButtons);
  }
  showCheck(currentIndex + 1);
}

function undoAnswer() {
  const answer = listAnswers().findLast(({ check }) => findCheckIndex(check) >= 0);
  if (!answer) return;
  const index = findCheckIndex(answer.check);
  decisionQueue.addUndo(answer.token, { description: describeCheck(index), sample: root.dataset.url });
  showCheck(index);
}

decisionQueue.addEventListener("change", renderAnswer);
decisionQueue.subscribe((entry, { error, result }) => {
  if (error || !isForThisSample(entry)) return;
  savedAnswers = applyEntry(savedAnswers, entry);
  document.getElementById("result").innerHTML = result;
});

root.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button?.dataset.answer) submitAnswer(button);
  else if (button) ({ j: () => showCheck(currentIndex + 1), k: () => showCheck(currentIndex - 1), z: undoAnswer })[button.dataset.key]();
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || document.querySelector("dialog[open]")) return;
  const key = event.key.toLowerCase();
  if (event.target === searchInput) {
    if (key === "enter") senseButtons.find((sense) => !sense.hidden)?.click();
    if (key === "escape") showCheck(currentIndex);
  } else if (key === "/" && searchInput) {
    event.preventDefault();
    searchInput.focus();
  } else if (key === "o" && checks[currentIndex]) openPreview(checks[currentIndex].querySelector("a").href);
  else if (/^\w$/.test(key)) root.querySelector(`[data-key="${key}"]`)?.click();
});

searchInput?.addEventListener("input", filterSenses);
const initialAnswers = listAnswers();
const firstUnansweredIndex = checks.findIndex((check) => !getAnswerLabel(check, initialAnswers));
showCheck(firstUnansweredIndex < 0 ? checks.length : firstUnansweredIndex);
