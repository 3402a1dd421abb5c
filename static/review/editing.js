// The card edit dialog. Unlike a verdict, an edit waits for the server and then reloads the term.

import { decisionQueue, requestJson } from "../decision_queue.js";
import { openPreview } from "../page.js";
import { announceAction, renderError } from "./render.js";
import { TermView } from "./term_view.js";

const POLL_INTERVAL_MS = 300;
const TIMEOUT_MS = 30000;
const ACTION_LABELS = { strike: "struck out", move: "moved", sense: "started a sense", merge: "merged", cut: "cut in two" };
const dialog = document.getElementById("editing");
const findElement = (selector) => dialog.querySelector(selector);
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export class CardEditor {
  isSplitting = false;

  constructor(controller) {
    this.controller = controller;
    dialog.addEventListener("keydown", (event) => this.#handleKey(event));
    dialog.addEventListener("click", ({ target }) => target.closest("button[data-action]") && this.#submitEdit(target.closest("button").dataset.action));
    dialog.addEventListener("focusin", ({ target }) => target.type === "checkbox" && this.#highlightLine(target));
    findElement(".tools").addEventListener("submit", (event) => {
      event.preventDefault();
      const { card, name } = Object.fromEntries(new FormData(event.target));
      this.#submitEdit(event.target.dataset.action, { card: Number(card) || null, name });
    });
    controller.element.addEventListener("click", ({ target }) => target.dataset.undoEdit && !controller.isBusy && this.#undoEdit(controller.termView, Number(target.dataset.undoEdit)));
  }

  openDialog() {
    const { termView } = this.controller;
    const { card } = termView;
    if (!("canReview" in this.controller.element.dataset)) return;
    const getTitle = (otherCard) => termView.element.querySelector(`[data-go="${otherCard.id}"] .title`).textContent;
    const buildOption = (otherCard) => new Option(`${otherCard.leftover ? "" : `${termView.cards.indexOf(otherCard) + 1}. `}${getTitle(otherCard)}`, otherCard.id);
    const otherCards = termView.cards.filter((otherCard) => otherCard !== card).sort((a, b) => (card.likeCards[b.id] ?? 0) - (card.likeCards[a.id] ?? 0));
    findElement("h2").textContent = `Edit “${getTitle(card)}”`;
    findElement(".lines").replaceChildren(...[...termView.element.querySelectorAll(`[data-card="${card.id}"] a.line`)].map(buildSelectableLine));
    findElement("[data-tool=v]").replaceChildren(new Option("A new card", ""), ...otherCards.map(buildOption));
    findElement("[data-tool=m]").replaceChildren(...otherCards.filter((otherCard) => !otherCard.leftover).map(buildOption));
    findElement("[data-tool=n]").value = "";
    for (const link of dialog.querySelectorAll("[data-page]")) link.href = this.#buildUrl(`cards/${card.id}/${link.dataset.page}`);
    showNotice(this.isSplitting ? "An earlier edit is still under way." : "");
    dialog.showModal();
    findElement(".lines input")?.focus();
  }

  #highlightLine(checkbox) {
    findElement(".marked")?.classList.remove("marked");
    checkbox.parentElement.classList.add("marked");
  }

  #handleKey(event) {
    // The key may close the dialog, and must not propagate to the card shortcuts.
    event.stopPropagation();
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (target.matches("select") && key === "Enter") {
      event.preventDefault();
      target.form.requestSubmit();
    }
    if (target.matches("select, input[name=name]")) return;
    const highlightedLine = findElement(".marked");
    const step = { j: "next", ArrowDown: "next", k: "previous", ArrowUp: "previous" }[key];
    const tool = /^[a-z]$/.test(key) && !event.repeat && findElement(`[data-tool=${key}]`);
    if (step) highlightedLine?.[`${step}ElementSibling`]?.querySelector("input").focus();
    else if (key === "o" && highlightedLine) openPreview(highlightedLine.dataset.document);
    else if (tool) tool[tool.matches("button, a") ? "click" : "focus"]();
    else return;
    event.preventDefault();
  }

  async #submitEdit(action, fields = {}) {
    if (this.isSplitting) return;
    const { controller } = this;
    const { termView } = controller;
    const checkboxSelector = findElement(":checked[type=checkbox]") ? ":checked[type=checkbox]" : ".marked input";
    const occurrences = [...dialog.querySelectorAll(checkboxSelector)].map((checkbox) => Number(checkbox.value));
    const sendEdit = () => this.#sendRequest(`cards/${termView.card.id}/edits/`, { action, occurrences, ...fields });
    if (action !== "cut") {
      dialog.close();
      return this.#runWhileBusy(async () => this.#handleEditResponse(termView, action, await sendEdit()));
    }
    // A split takes seconds, so the reviewer can close the dialog and continue.
    this.isSplitting = true;
    showNotice("Looking for a finer cut…");
    let responseBody = await sendEdit();
    while (responseBody.job) responseBody = await sleep(POLL_INTERVAL_MS).then(() => this.#sendRequest(`cuts/${responseBody.job}/`));
    this.isSplitting = false;
    const isWaiting = dialog.open && controller.termView === termView && (responseBody.error || termView.card.id === responseBody.card);
    if (isWaiting) dialog.close();
    if (isWaiting || responseBody.error) return this.#runWhileBusy(() => this.#handleEditResponse(termView, action, responseBody));
    announceAction(`${termView.term}: a card has been cut in two. It shows when the term is next loaded.`);
  }

  async #handleEditResponse(termView, action, { error, edit, token, card }) {
    renderError(error ?? "");
    if (error) return;
    this.controller.undoStack.push({ tokens: [token], edit, undo: () => this.#queueUndo(termView, token) });
    await this.#reloadView(termView, card);
    announceAction(`${termView.term}: ${ACTION_LABELS[action]}. Press z to undo.`);
  }

  #queueUndo(termView, token) {
    const undoToken = decisionQueue.addUndo(token, { description: `${termView.term}, card edit` });
    return this.#runWhileBusy(async () => {
      const { error, card } = await new Promise((resolve) => decisionQueue.subscribe(({ body }, response) => body.token === undoToken && resolve(response)));
      if (!error) await this.#showUndoneEdit(termView, card);
    });
  }

  /** Undoes an edit from a card's list, which may be another user's. */
  #undoEdit(termView, edit) {
    return this.#runWhileBusy(async () => {
      const { error, card } = await this.#sendRequest(`edits/${edit}/undo/`, {});
      renderError(error ?? "");
      if (error) return;
      this.controller.undoStack = this.controller.undoStack.filter((action) => action.edit !== edit);
      await this.#showUndoneEdit(termView, card);
    });
  }

  async #showUndoneEdit(termView, cardId) {
    await this.#reloadView(termView, cardId);
    announceAction(`${termView.term}: edit undone`);
  }

  /** Dims the cards while `callback` runs. The page ignores keys and clicks meanwhile. */
  async #runWhileBusy(callback) {
    this.controller.element.ariaBusy = true;
    try {
      await callback();
    } catch {
      renderError("The cards could not be drawn again. Reload the page.");
    } finally {
      this.controller.element.ariaBusy = false;
    }
  }

  /** Updates `termView` and its cards in place, because `undoStack` holds references to them. */
  async #reloadView(termView, cardId) {
    const html = await (await fetch(termView.url, { signal: AbortSignal.timeout(TIMEOUT_MS) })).text();
    const reloadedView = new TermView(document.adoptNode(new DOMParser().parseFromString(html, "text/html").querySelector(".sheet")));
    Object.assign(termView, reloadedView, { cards: reloadedView.cards.map((card) => Object.assign(termView.getCard(card.id) ?? {}, card)) });
    this.controller.progress = termView.progress;
    if (termView === this.controller.termView) this.controller.element.replaceChildren(termView.element);
    this.controller.openView(termView, termView.getCard(cardId));
  }

  async #sendRequest(path, body) {
    // Send queued verdicts first, so that none applies to a card that was edited after it was judged.
    for (let elapsedMs = 0; decisionQueue.entries.length; elapsedMs += 50) {
      if (elapsedMs > 3000) return { error: "Your verdicts have yet to be saved, so the cards were not edited." };
      await sleep(50);
    }
    const { response } = await requestJson(this.#buildUrl(path), body);
    return response ?? { error: "The server did not confirm the edit. Reload the page to see the cards as they stand." };
  }

  #buildUrl(path) {
    return document.body.dataset.projectUrl + path;
  }
}

function buildSelectableLine(line) {
  const row = Object.assign(document.createElement("label"), { className: "line" });
  const checkbox = Object.assign(document.createElement("input"), { type: "checkbox", value: line.dataset.occurrence });
  row.dataset.document = line.href;
  row.append(...[...line.children].slice(0, 3).map((child) => child.cloneNode(true)), checkbox);
  return row;
}

function showNotice(text) {
  Object.assign(findElement(".notice"), { hidden: !text, textContent: text });
}
