// Renders a TermView into the server's markup. User text is never inserted as HTML.

const VERDICT_SYMBOLS = { new: "+", wholly: "✓", partly: "≈", unclear: "?", "not-a-sense": "×", disputed: "!", decided: "✓", superseded: "–" };
const VERDICT_LABELS = { new: "New sense", wholly: "Overlaps", partly: "Partly overlaps", unclear: "Unclear", "not-a-sense": "Not a sense" };
const STATUS_LABELS = { ...VERDICT_LABELS, disputed: "With an adjudicator", decided: "Already decided", superseded: "Superseded" };
const COVERAGE_NOTES = {
  decided: "Sample answers already cover these contexts, so this card needs no verdict.",
  superseded: "A newer run has replaced this card, or its run was deleted. It needs no verdict.",
  carried: "Decided on another run's card with these contexts. Judge this card only to change that.",
};
const MAX_SHORTCUT_SENSES = 9;
const projectUrl = document.body.dataset.projectUrl;

export const formatVerdict = ({ kind, name }) => (name ? `${STATUS_LABELS[kind]} “${name}”` : STATUS_LABELS[kind]);
export const isVerdict = (status) => Boolean(VERDICT_LABELS[status?.kind]);
const getCoverageNote = (status) => COVERAGE_NOTES[status?.carried ? "carried" : status?.kind] ?? "";

export function renderCards(termView) {
  for (const card of termView.cards) {
    const button = termView.element.querySelector(`[data-go="${card.id}"]`);
    const status = termView.getStatus(card);
    const title = button.querySelector(".title");
    title.dataset.own ??= title.textContent;
    title.textContent = status?.name || title.dataset.own;
    button.title = status ? `${title.textContent}: ${formatVerdict({ kind: status.kind })}. ${getCoverageNote(status)}`.trim() : title.textContent;
    button.classList.toggle("carried", Boolean(status?.carried));
    button.dataset.kind = status?.kind ?? "";
    button.querySelector(".state").textContent = VERDICT_SYMBOLS[status?.kind] ?? "";
    button.ariaCurrent = card === termView.card;
    termView.element.querySelector(`[data-card="${card.id}"]`).hidden = card !== termView.card;
  }
}

export function renderVerdict(termView, canJudge) {
  const findElement = (selector) => termView.element.querySelector(selector);
  const { card } = termView;
  const status = termView.getStatus(card);
  const suggestion = card.leftover || status ? null : termView.getSuggestion(card);
  const duplicateCount = termView.listAcceptableDuplicates().length;
  findElement("fieldset").disabled = !canJudge;
  findElement(".for-others").hidden = !termView.isForOthers;
  if (findElement(".to-case")) Object.assign(findElement(".to-case"), { hidden: !status?.locked, href: `${projectUrl}adjudicate/${card.id}/` });
  findElement(".standing").hidden = !status;
  findElement(".standing").classList.toggle("covered", Boolean(getCoverageNote(status)));
  findElement(".standing span").textContent = status ? formatVerdict(status) + (status.by ? `, by ${status.by}` : "") : "";
  findElement(".standing small").textContent = getCoverageNote(status);
  findElement(".suggestion").hidden = !suggestion;
  findElement(".suggestion b").textContent = suggestion ? formatVerdict({ name: suggestion.sense?.label, ...suggestion }) : "";
  findElement(".likely-new").hidden = !card.likelyNew || suggestion?.kind === "wholly";
  findElement(".twins").hidden = !duplicateCount;
  findElement(".twins span").textContent = `Judge ${duplicateCount} near-twin${duplicateCount === 1 ? "" : "s"} like the cards they repeat`;
  renderSenses(termView);
}

/** Also sets `termView.offeredSenses`, which the number keys select from. */
export function renderSenses(termView) {
  const words = termView.element.querySelector("[name=find]").value.toLowerCase().split(/\s+/).filter(Boolean);
  const hasWords = (text) => words.every((word) => text.toLowerCase().includes(word));
  const rankedSenses = termView.rankSenses(termView.card);
  const labelMatches = rankedSenses.filter((sense) => hasWords(sense.label));
  const matches = [...labelMatches, ...rankedSenses.filter((sense) => !labelMatches.includes(sense) && hasWords(sense.alsoKnownAs))];
  termView.offeredSenses = matches.slice(0, MAX_SHORTCUT_SENSES);
  termView.element.querySelector(".senses").replaceChildren(...termView.offeredSenses.map((sense, index) => buildSenseRow(sense, index, termView.highlightedIndex)));
  const note = termView.element.querySelector(".no-senses");
  const hiddenCount = matches.length - termView.offeredSenses.length;
  note.hidden = matches.length > 0 && !hiddenCount;
  note.textContent = hiddenCount ? `Type to find ${hiddenCount} more.` : rankedSenses.length ? "No sense matches." : "This term has no known senses yet.";
}

function buildSenseRow(sense, index, highlightedIndex) {
  const row = document.getElementById("sense-row").content.firstElementChild.cloneNode(true);
  const [button, aboutLink] = row.children;
  button.dataset.key = button.querySelector("kbd").textContent = index + 1;
  button.title = sense.label;
  button.classList.toggle("marked", index === highlightedIndex);
  button.querySelector("b").textContent = sense.label;
  button.querySelector("b").classList.toggle("unconfirmed", Boolean(sense.unconfirmed));
  button.querySelector("small").textContent = sense.hint;
  aboutLink.hidden = sense.id < 0;
  aboutLink.href = `${projectUrl}senses/${sense.id}/`;
  aboutLink.ariaLabel = `About ${sense.label}`;
  return row;
}

export function renderProgress({ settled, cards }) {
  document.getElementById("progress-text").textContent = `${settled.toLocaleString("en")} of ${cards.toLocaleString("en")}`;
  Object.assign(document.getElementById("progress"), { max: cards || 1, value: settled });
}

/** Shows why an edit or a naming failed. An empty `text` hides the notice. */
export function renderError(text) {
  Object.assign(document.getElementById("edit-error"), { hidden: !text, textContent: text });
}

export function announceAction(text) {
  document.getElementById("last-action").textContent = text;
}

/** Updates the live region that describes the visible card to screen readers. */
export function announceCard(termView) {
  const { card } = termView;
  const getText = (selector) => termView.element.querySelector(selector)?.textContent.trim();
  const positionLabel = card.leftover ? "leftover" : `candidate ${termView.cards.indexOf(card) + 1} of ${termView.cards.filter(({ leftover }) => !leftover).length}`;
  const suggestion = getText(".suggestion b");
  const parts = [`${termView.term}, ${positionLabel}: ${getText(`[data-card="${card.id}"] h2`)}`, getText(`[data-card="${card.id}"] .profiles dd`), getText(".standing"), suggestion && `Suggested: ${suggestion}`];
  document.getElementById("card-in-view").textContent = parts.filter(Boolean).join(". ");
}
