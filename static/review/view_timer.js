// Accumulates the time for which each card is visible.

let trackedCard = null;
let startTime = null;

/** Adds the elapsed time to `trackedCard.seconds`, then starts timing `card`, which may be null. */
export function trackViewTime(card = trackedCard) {
  const now = performance.now();
  if (trackedCard && startTime !== null) trackedCard.seconds = (trackedCard.seconds ?? 0) + (now - startTime) / 1000;
  trackedCard = card;
  startTime = document.hidden ? null : now;
}

document.addEventListener("visibilitychange", () => trackViewTime());
