// The queue that sends a user's decisions in order, and keeps each in localStorage until the server has answered.
//
// An entry is {url, body, description, order}, plus any fields that its page needs to display it. `body.token` is the
// idempotency key. `body.seen` is the token of the decision that it replaces, and `body.undoes` of the one that it undoes.
// Each tab sends every entry that it holds, even if another tab has done so: the server applies it once, and each tab
// receives the resulting state. So tabs need no lock, which browsers offer only over HTTPS.

const RETRY_DELAY_MS = 2000;
const TIMEOUT_MS = 70000;
const userId = document.body.dataset.user;
const ENTRY_PREFIX = `decision:${userId}:`;
const REJECTION_PREFIX = `rejection:${userId}:`;
const VERSION_1_PREFIX = `verdict:${userId}:`;

export const createToken = () => crypto.getRandomValues(new Uint32Array(3)).join("-");
const getStorageKey = (entry) => ENTRY_PREFIX + entry.body.token;

/** Dispatches "change" when `entries`, `failure` or the rejections change, and "adopt" when it takes another tab's entries. */
class DecisionQueue extends EventTarget {
  entries = [];
  /** Why the last request failed: "connection", "login", "server" or null. */
  failure = null;
  /** The entries that localStorage refused, which are lost if the page closes. */
  unstoredEntries = new Set();
  #unstoredRejections = [];
  #isSending = false;

  constructor() {
    super();
    for (const [key, { judgement, place, ...fields }] of readStoredItems(VERSION_1_PREFIX)) {
      if (!judgement) continue;
      const entry = { ...fields, body: judgement, description: place };
      if (storeItem(getStorageKey(entry), entry)) localStorage.removeItem(key);
      else this.#holdUnstoredEntry(entry);
    }
    this.#adoptEntries(Infinity);
    // Take over from a tab that has closed or cannot send.
    setInterval(() => this.#adoptEntries(Date.now() - RETRY_DELAY_MS), RETRY_DELAY_MS);
  }

  /** Queues `entry`, and returns its token. */
  addEntry(entry) {
    entry.body.token ??= createToken();
    entry.order = Math.max(Date.now(), (this.entries.at(-1)?.order ?? 0) + 1);
    if (storeItem(getStorageKey(entry), entry)) this.entries.push(entry);
    else this.#holdUnstoredEntry(entry);
    this.#notifyChange();
    this.#sendEntries();
    return entry.body.token;
  }

  /** Queues an undo of the decision with `token`, and returns the undo's own token. */
  addUndo(token, fields) {
    return this.addEntry({ ...fields, url: `${document.body.dataset.projectUrl}undo/`, body: { undoes: token } });
  }

  /** Calls `listener(entry, response)` for each entry that leaves the queue. `response.error` marks a rejection. */
  subscribe(listener) {
    this.addEventListener("response", ({ detail }) => listener(detail.entry, detail.response));
  }

  discardFirstEntry() {
    this.#completeEntry(this.entries[0], { error: "You discarded it." });
  }

  listRejections() {
    return [...readStoredItems(REJECTION_PREFIX).map(([, message]) => message).sort(), ...this.#unstoredRejections];
  }

  dismissRejections() {
    for (const [key] of readStoredItems(REJECTION_PREFIX)) localStorage.removeItem(key);
    this.#unstoredRejections = [];
    this.#notifyChange();
  }

  #holdUnstoredEntry(entry) {
    this.entries.push(entry);
    this.unstoredEntries.add(entry);
  }

  #adoptEntries(maxOrder) {
    const heldKeys = new Set(this.entries.map(getStorageKey));
    const newItems = readStoredItems(ENTRY_PREFIX).filter(([key, entry]) => !heldKeys.has(key) && entry.order < maxOrder);
    this.entries = [...this.entries, ...newItems.map(([, entry]) => entry)].sort((a, b) => a.order - b.order);
    if (newItems.length) {
      this.dispatchEvent(new Event("adopt"));
      this.#notifyChange();
    }
    this.#sendEntries();
  }

  async #sendEntries() {
    if (this.#isSending) return;
    this.#isSending = true;
    while (this.entries.length) {
      const [entry] = this.entries;
      const { response, failure = null } = await requestJson(entry.url, entry.body);
      this.failure = failure;
      if (response) this.#completeEntry(entry, response);
      else {
        this.#notifyChange();
        await new Promise((resolve) => setTimeout(resolve, RETRY_DELAY_MS));
      }
    }
    this.#isSending = false;
  }

  #completeEntry(entry, response) {
    if (!this.entries.includes(entry)) return;
    const { token, seen = "" } = entry.body;
    // Later entries are updated before this one is removed, so that closing the tab in between loses nothing.
    for (const laterEntry of this.entries) {
      if (response.error && laterEntry.body.undoes === token) this.#removeEntry(laterEntry);
      if (laterEntry.body.seen !== token) continue;
      laterEntry.body.seen = response.error ? seen : (response.restoredToken ?? token);
      if (localStorage.getItem(getStorageKey(laterEntry))) storeItem(getStorageKey(laterEntry), laterEntry);
    }
    // If the entry has left the storage, another tab has already reported its outcome.
    if (response.error && (localStorage.getItem(getStorageKey(entry)) || this.unstoredEntries.has(entry))) {
      const message = `${entry.description}: your ${entry.body.undoes ? "undo" : (entry.noun ?? "verdict")} was not saved. ${response.error}`;
      if (!storeItem(REJECTION_PREFIX + token, message)) this.#unstoredRejections.push(message);
    }
    this.#removeEntry(entry);
    if (!this.entries.length) this.failure = null;
    this.dispatchEvent(new CustomEvent("response", { detail: { entry, response } }));
    this.#notifyChange();
  }

  #removeEntry(entry) {
    this.entries = this.entries.filter((otherEntry) => otherEntry !== entry);
    this.unstoredEntries.delete(entry);
    localStorage.removeItem(getStorageKey(entry));
  }

  #notifyChange() {
    this.dispatchEvent(new Event("change"));
  }
}

/** Posts `body` as this page's user, or sends a GET without one. Returns {response} or {failure}. */
export async function requestJson(url, body) {
  try {
    const response = await fetch(url, {
      ...(body && { method: "POST", body: JSON.stringify(body) }),
      // Read on each request, because signing in rotates the CSRF token.
      headers: { "X-CSRFToken": document.cookie.match(/sensewright_csrf=(\w+)/)?.[1], "X-Reviewer": userId },
      redirect: "manual",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    // Anything but JSON may come from a proxy or the CSRF check, and does not settle the request.
    if (response.status < 500 && response.headers.get("Content-Type")?.includes("json")) return { response: await response.json() };
    if (response.type === "opaqueredirect" || [401, 403].includes(response.status)) return { failure: "login" };
    return { failure: response.status > 500 ? "connection" : "server" };
  } catch {
    return { failure: "connection" };
  }
}

/** Returns [key, value] pairs. Each entry has its own key, so that two tabs cannot overwrite each other's entries. */
function readStoredItems(prefix) {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix));
  return keys.map((key) => [key, JSON.parse(localStorage.getItem(key))]).filter(([, value]) => value);
}

/** Returns false if the storage is full. */
function storeItem(key, value) {
  try {
    localStorage.setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

export const decisionQueue = new DecisionQueue();
