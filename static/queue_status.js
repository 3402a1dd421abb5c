// Shows the decision queue's unsent entries and rejections on every signed-in page.

import { decisionQueue } from "./decision_queue.js";

const FAILURE_MESSAGES = { connection: "The server cannot be reached.", login: "You have been signed out.", server: "The server reports an error." };
const failureNotice = document.getElementById("connection");
const rejectionNotice = document.getElementById("refusal");
const signInLink = failureNotice.querySelector("a");
const discardButton = failureNotice.querySelector("button");

/** Leaves unchanged text alone, so that screen readers do not repeat it on each retry. */
function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function renderStatus() {
  const { entries, failure, unstoredEntries } = decisionQueue;
  const rejections = decisionQueue.listRejections();
  setText(document.getElementById("saving"), !entries.length ? "" : failure ? `${entries.length} unsent` : `Saving ${entries.length}…`);
  rejectionNotice.hidden = !rejections.length;
  setText(rejectionNotice.querySelector(".messages"), rejections.join("\n"));
  failureNotice.hidden = !failure;
  if (!failure) return;
  const advice = unstoredEntries.size ? "This browser's storage is full, so keep this page open." : "Your decisions are kept in this browser, and are sent as soon as that changes.";
  setText(failureNotice.querySelector("[role=alert]"), `${FAILURE_MESSAGES[failure]} ${advice}`);
  setText(failureNotice.querySelector(".messages"), entries.map(formatEntry).join("\n"));
  signInLink.hidden = failure !== "login";
  signInLink.search = new URLSearchParams({ next: location.pathname + location.search });
  discardButton.hidden = failure !== "server";
}

function formatEntry({ description, body, label }) {
  return `${description}: ${body.undoes ? "undo" : (label ?? body.kind ?? "withdrawal")}`;
}

decisionQueue.addEventListener("change", renderStatus);
addEventListener("storage", renderStatus);
addEventListener("beforeunload", (event) => decisionQueue.unstoredEntries.size && event.preventDefault());
rejectionNotice.querySelector("button").addEventListener("click", () => decisionQueue.dismissRejections());
discardButton.addEventListener("click", () => {
  if (confirm(`Discard “${formatEntry(decisionQueue.entries[0])}”, so that the rest can be sent?`)) decisionQueue.discardFirstEntry();
});
renderStatus();
