// The tabs above a card's contexts.

export function showContexts(card, button) {
  for (const other of button.parentElement.querySelectorAll("[data-sample]")) other.ariaPressed = other === button;
  const lines = card.querySelector(".lines");
  lines.scrollTop = 0;
  htmx.ajax("GET", `${button.parentElement.dataset.contexts}?sample=${button.dataset.sample}`, { source: lines, target: lines });
}

export function showNextContexts(card) {
  showContexts(card, card.querySelector("[aria-pressed=true] + [data-sample]") ?? card.querySelector("[data-sample]"));
}
