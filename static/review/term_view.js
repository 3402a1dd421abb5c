// One term's cards and senses: the last server state, overlaid with the verdicts in the decision queue.

import { decisionQueue } from "../decision_queue.js";
import { isVerdict } from "./render.js";

const DUPLICATE_SIMILARITY = 2; // the score of a near-duplicate card or an identical name

export class TermView {
  constructor(element) {
    this.element = element;
    Object.assign(this, JSON.parse(element.querySelector("script").textContent));
    this.card = this.cards[0];
  }

  applyResponse({ standings, senses, progress }) {
    if (standings) Object.assign(this, { standings, senses, progress });
  }

  getCard(id) {
    return this.cards.find((card) => card.id === id);
  }

  /** Returns {kind, sense, name, token, comment} or null. A sense not yet in the inventory has the negated id of its card. */
  getStatus(card) {
    const entry = this.#findQueuedEntry(card);
    if (!entry) return this.standings[card.id] ?? null;
    const { kind, token, sense, sense_of: senseOf, comment } = entry.body;
    if (!kind) return entry.restores ?? null;
    const proposingCardId = kind === "new" ? card.id : senseOf;
    const senseId = proposingCardId ? (this.senses.find(({ label }) => label === entry.label)?.id ?? -proposingCardId) : sense;
    return { kind, token, sense: senseId ?? null, name: entry.label, comment };
  }

  /** Returns the `seen` token for the next verdict on `card`. If an undo's result is unknown, the queue fills it in. */
  getSeenToken(card) {
    const entry = this.#findQueuedEntry(card);
    return entry?.body.undoes && entry.restores === undefined ? entry.body.token : (this.getStatus(card)?.token ?? "");
  }

  #findQueuedEntry(card) {
    return decisionQueue.entries.findLast((entry) => entry.card === card.id);
  }

  isOpen(card) {
    return !card.leftover && !this.getStatus(card);
  }

  findNextOpenCard() {
    return this.cards.slice(this.cards.indexOf(this.card) + 1).find((card) => this.isOpen(card));
  }

  /** Sorts by descending score. The order must not depend on which responses have arrived, or shortcuts would shift. */
  rankSenses(card) {
    const senses = new Map(this.senses.map((sense) => [sense.id, { ...sense, score: card.likeSenses[sense.id] ?? 0 }]));
    // Append new senses in card order, under the name that this user gave them.
    for (const status of this.cards.map((sourceCard) => this.getStatus(sourceCard))) {
      if (status?.kind !== "new") continue;
      const sense = senses.get(status.sense) ?? { id: status.sense, hint: "", alsoKnownAs: "", score: 0 };
      senses.delete(sense.id);
      senses.set(sense.id, { ...sense, label: status.name });
    }
    for (const otherCard of this.cards) {
      const status = this.getStatus(otherCard);
      const sense = ["new", "wholly"].includes(status?.kind) && senses.get(status.sense);
      if (sense) sense.score = Math.max(sense.score, card.likeCards[otherCard.id] ?? 0);
    }
    return [...senses.values()].sort((a, b) => b.score - a.score);
  }

  /** Returns {kind, sense}, {kind, name}, or null if the evidence is insufficient. */
  getSuggestion(card) {
    const senses = this.rankSenses(card);
    const sense = senses.find(({ score }) => score >= DUPLICATE_SIMILARITY) ?? senses.find(({ id }) => id === card.match);
    if (sense) return { kind: "wholly", sense };
    return card.name && (card.likelyNew || !senses.length) ? { kind: "new", name: card.name } : null;
  }

  /** Returns the open cards that are near-duplicates of a judged card. */
  listAcceptableDuplicates() {
    const isJudged = (card) => card && isVerdict(this.getStatus(card));
    return this.cards.filter((card) => this.isOpen(card) && isJudged(this.getCard(card.twinOf)));
  }
}
