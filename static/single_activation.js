// Makes a double click, a held Enter key or a repeated form submission act once.

// A download or a cancelled navigation leaves the page open, so a submitted form cannot stay locked.
const FORM_LOCK_MS = 10000;
const lockedUntilByForm = new Map();

function cancelEvent(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

// `detail` counts consecutive clicks at one position, even if the first click has put another control there.
addEventListener("click", (event) => event.detail > 1 && event.target.closest("button:not([data-key=j], [data-key=k]), a.button") && cancelEvent(event), true);
addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && !event.target.matches("textarea") && cancelEvent(event), true);

// On window, so that it runs last and skips the forms that a script submits.
addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
  if (performance.now() < lockedUntilByForm.get(form)) event.preventDefault();
  else lockedUntilByForm.set(form, performance.now() + FORM_LOCK_MS);
});
addEventListener("pageshow", () => lockedUntilByForm.clear());
