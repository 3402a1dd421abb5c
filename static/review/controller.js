// Navigation between cards and terms, verdicts and undo. Only loading a term that has not been
// prefetched waits for the server.

import { decisionQueue } from "../decision_queue.js";
import { announceAction, announceCard, formatVerdict, isVerdict, renderCards, renderProgress, renderVerdict } from "./render.js";
import { TermView } from "./term_view.js";
import { trackViewTime } from "./view_timer.js";

const MAX_VISITED_VIEWS = 30;
const FETCH_TIMEOUT_MS = 20000;
const RETRY_DELAY_MS = 2000;

export class ReviewController {
  visitedViews = [];
  /** The user's actions, oldest first, as {tokens, undo}. `tokens` identify the action's decisions. */
  undoStack = [];
  /** The id of the element shown instead of a card: "loading", "stranded" (loading failed), "finished" or null. */
  placeholder = null;
  #prefetch;
  #navigationCount = 0;

  constructor(element) {
    this.element = element;
    const termView = new TermView(element.firstElementChild);
    this.progress = termView.progress;
    this.openView(termView, termView.getCard(Number(location.hash.replace("#card-", ""))));
    decisionQueue.subscribe((entry, response) => this.#handleResponse(entry, response));
    decisionQueue.addEventListener("adopt", () => this.render());
  }

  /** Whether an edit is in progress, so that the cards on screen may be outdated. */
  get isBusy() {
    return this.element.ariaBusy === "true";
  }

  get canReview() {
    return "canReview" in this.element.dataset && !this.termView.isForOthers;
  }

  get canJudge() {
    const { card } = this.termView;
    return this.canReview && !card.leftover && !this.termView.getStatus(card)?.locked;
  }

  openView(termView, card) {
    if (termView !== this.termView) {
      if (!this.visitedViews.includes(termView)) this.visitedViews = [...this.visitedViews.slice(-MAX_VISITED_VIEWS), termView];
      this.termView = termView;
      this.element.replaceChildren(termView.element);
      this.#prefetchNextView();
      document.title = `${termView.term} · Sensewright`;
    }
    this.showCard(card ?? termView.cards.find((otherCard) => termView.isOpen(otherCard)) ?? termView.cards[0]);
  }

  showCard(card) {
    const { termView } = this;
    const status = termView.getStatus(card);
    Object.assign(termView, { card, highlightedIndex: -1 });
    this.#navigationCount++;
    this.#setPlaceholder(null);
    trackViewTime(card);
    this.getField("name").value = status?.kind === "new" ? status.name : card.name;
    this.getField("find").value = "";
    this.getField("comment").value = card.draftComment ?? status?.comment ?? "";
    this.getField("partly").checked = false;
    history.replaceState(null, "", `${termView.url}#card-${card.id}`);
    this.render();
    // Move the focus, so that Tab starts from this card and no key reaches a control used for the previous card.
    termView.element.querySelector(`[data-card="${card.id}"]`).focus({ preventScroll: true });
    announceCard(termView);
    termView.element.querySelector("[aria-current=true]").scrollIntoView({ block: "nearest" });
  }

  render() {
    renderCards(this.termView);
    renderVerdict(this.termView, this.canJudge);
    renderProgress(this.progress);
  }

  getField(name) {
    return this.termView.element.querySelector(`[name=${name}]`);
  }

  moveSelection(offset) {
    const { cards, card } = this.termView;
    const target = this.placeholder ? card : cards[cards.indexOf(card) + offset];
    const previousView = this.visitedViews[this.visitedViews.indexOf(this.termView) - 1];
    if (target) return this.showCard(target);
    if (offset > 0) return this.showNextTerm();
    if (previousView) this.openView(previousView, previousView.cards.at(-1));
  }

  showNextOpenCard() {
    const card = this.termView.findNextOpenCard();
    return card ? this.showCard(card) : this.showNextTerm();
  }

  /** Hides the judged card until the next term has loaded. Showing any card cancels the wait. */
  async showNextTerm() {
    if (this.#prefetch.view) return this.openView(this.#prefetch.view);
    const navigationCount = ++this.#navigationCount;
    trackViewTime(null);
    this.#setPlaceholder("loading");
    // Retry an empty prefetch: the connection may have recovered, or the run may have completed another term.
    let termView = (await this.#prefetch.promise) ?? (await this.#fetchNextView());
    while (termView === undefined && navigationCount === this.#navigationCount) {
      if (this.placeholder !== "stranded") this.#setPlaceholder("stranded");
      await new Promise((resolve) => setTimeout(resolve, RETRY_DELAY_MS));
      termView = await this.#fetchNextView();
    }
    if (navigationCount !== this.#navigationCount) return;
    if (termView) this.openView(termView);
    else this.#setPlaceholder("finished");
  }

  /** `verdict` has a kind, and the name of a new sense or a known sense as {id, label}. */
  submitVerdict(verdict) {
    const { card } = this.termView;
    if (!this.canJudge) return;
    this.#pushUndo([this.#queueVerdict(this.termView, card, verdict)]);
    announceAction(`${this.#formatCardLabel(this.termView, card)}: ${formatVerdict({ name: verdict.sense?.label, ...verdict })}`);
    this.render();
    return this.showNextOpenCard();
  }

  /** Sends the comment if the card has a verdict. Otherwise it is sent with the card's next verdict. */
  saveComment(comment) {
    const { termView } = this;
    const { card } = termView;
    const status = termView.getStatus(card);
    const { draftComment } = card;
    if (!this.canJudge || comment === (draftComment ?? status?.comment ?? "")) return;
    const hasVerdict = isVerdict(status) && status.token;
    if (hasVerdict) this.#pushUndo([this.#queueVerdict(termView, card, convertToVerdict(status), comment)]);
    else {
      card.draftComment = comment;
      this.#pushUndo([{ termView, card, draftComment }]);
    }
    announceAction(`${this.#formatCardLabel(termView, card)}: ${hasVerdict ? "commented" : "the comment will be saved with your verdict"}`);
  }

  acceptDuplicates() {
    const { termView } = this;
    const duplicates = this.canReview ? termView.listAcceptableDuplicates() : [];
    if (!duplicates.length) return;
    const copyVerdict = (duplicate) => {
      const original = convertToVerdict(termView.getStatus(termView.getCard(duplicate.twinOf)));
      return this.#queueVerdict(termView, duplicate, { kind: original.kind === "new" ? "wholly" : original.kind, sense: original.sense });
    };
    this.#pushUndo(duplicates.map(copyVerdict));
    announceAction(`${termView.term}: judged ${duplicates.length} near-twin${duplicates.length === 1 ? "" : "s"}`);
    this.render();
    if (!termView.isOpen(termView.card)) return this.showNextOpenCard();
  }

  /** If `undoStack` is empty, as after a reload, undoes the user's verdict on the visible card. */
  undoLastAction() {
    if (this.undoStack.length) return this.undoStack.pop().undo();
    const { termView } = this;
    const status = termView.getStatus(termView.card);
    const isOwnVerdict = status?.token && (!status.by || status.by === this.element.dataset.username);
    if (isOwnVerdict && this.canJudge && !this.placeholder) this.#undoSteps([{ termView, card: termView.card, token: status.token }]);
    else announceAction("There is nothing to undo.");
  }

  /** A step is {termView, card, token, previousStatus, draftComment}. One without `token` changed only the draft. */
  #pushUndo(steps) {
    this.undoStack.push({ tokens: steps.map(({ token }) => token), undo: () => this.#undoSteps(steps) });
  }

  #undoSteps(steps) {
    const remainingSteps = steps.filter(({ termView, card }) => termView.cards.includes(card));
    if (!remainingSteps.length) return this.undoLastAction(); // an edit has removed the card
    for (const { termView, card, token, previousStatus, draftComment } of remainingSteps.toReversed()) {
      card.draftComment = draftComment;
      if (token) decisionQueue.addUndo(token, { ...this.#buildEntryFields(termView, card), restores: previousStatus });
    }
    const [{ termView, card }] = remainingSteps;
    this.openView(termView, card);
    announceAction(`${this.#formatCardLabel(termView, card)}: undone`);
  }

  #handleResponse(entry, response) {
    const termView = [...this.visitedViews, this.#prefetch.view].find((view) => view && view.id === entry.sheet);
    if (!termView) return;
    termView.applyResponse(response);
    this.progress = response.progress ?? this.progress;
    if (response.error) this.undoStack = this.undoStack.filter(({ tokens }) => !tokens.includes(entry.body.token));
    this.render();
  }

  /** Returns the step for `#pushUndo`. */
  #queueVerdict(termView, card, { kind, name, sense }, comment = card.draftComment) {
    const step = { termView, card, previousStatus: termView.getStatus(card), draftComment: card.draftComment };
    trackViewTime();
    card.draftComment = undefined;
    const label = name ?? sense?.label;
    const body = { kind, seen: termView.getSeenToken(card), comment: comment ?? step.previousStatus?.comment ?? "", seconds: card.seconds };
    // If the card that proposed the sense has another verdict by now, only the name identifies the sense.
    const isOrphaned = sense?.id < 0 && termView.getStatus({ id: -sense.id })?.name !== label;
    if (kind === "new" || (kind === "wholly" && isOrphaned)) Object.assign(body, { kind: "new", name: label });
    else if (sense) body[sense.id < 0 ? "sense_of" : "sense"] = Math.abs(sense.id);
    const url = `${document.body.dataset.projectUrl}cards/${card.id}/verdict/`;
    return { ...step, token: decisionQueue.addEntry({ url, body, label, ...this.#buildEntryFields(termView, card) }) };
  }

  /** These keys are persisted in localStorage. */
  #buildEntryFields(termView, card) {
    return { sheet: termView.id, card: card.id, description: this.#formatCardLabel(termView, card) };
  }

  #formatCardLabel(termView, card) {
    return `${termView.term}, candidate ${termView.cards.indexOf(card) + 1}`;
  }

  #setPlaceholder(placeholder) {
    this.placeholder = placeholder;
    this.element.hidden = Boolean(placeholder);
    for (const id of ["loading", "stranded", "finished"]) document.getElementById(id).hidden = id !== placeholder;
    if (placeholder) document.querySelector(`#${placeholder} h1`).focus();
  }

  #prefetchNextView() {
    const prefetch = { promise: this.#fetchNextView().then((view) => (prefetch.view = view)) };
    this.#prefetch = prefetch;
  }

  /** Returns the next TermView, null if no term remains, or undefined if the request failed. */
  async #fetchNextView() {
    const visitedView = this.visitedViews[this.visitedViews.indexOf(this.termView) + 1];
    if (visitedView) return visitedView;
    try {
      const response = await fetch(`${this.termView.url}next/`, { redirect: "manual", signal: AbortSignal.timeout(FETCH_TIMEOUT_MS) });
      if (response.status !== 200) return response.status === 204 ? null : undefined;
      const container = Object.assign(document.createElement("div"), { innerHTML: await response.text() });
      return new TermView(container.firstElementChild);
    } catch {
      return undefined;
    }
  }
}

function convertToVerdict({ kind, name, sense }) {
  return { kind, name: kind === "new" ? name : undefined, sense: sense ? { id: sense, label: name } : undefined };
}
