// Shared behaviours that pages enable with data attributes.

import "./single_activation.js";

const previewDialog = document.getElementById("peek");

export async function openPreview(url) {
  await htmx.ajax("GET", url, "#peek-body");
  previewDialog.showModal();
  previewDialog.querySelector("[data-names] [name=name]")?.focus();
  previewDialog.querySelector("mark.chosen")?.scrollIntoView({ block: "center" });
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-peek]");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    openPreview(link.href);
  }
  const confirmableControl = event.target.closest("[data-confirm]");
  if (confirmableControl && !confirm(confirmableControl.dataset.confirm)) event.preventDefault();
});

document.addEventListener("change", ({ target }) => {
  if (target.dataset.picksFolder) document.getElementById(target.dataset.picksFolder).webkitdirectory = target.checked;
  if (target.dataset.ticks) for (const checkbox of target.form.querySelectorAll(`[name=${target.dataset.ticks}]`)) checkbox.checked = target.checked;
});

document.addEventListener("submit", ({ target, submitter }) => {
  if (!target.dataset.busy || !submitter) return;
  // Deferred, because a disabled button's value is omitted from the form data.
  setTimeout(() => Object.assign(submitter, { textContent: target.dataset.busy, disabled: true }));
});

// Reload when a job ends, unless that would discard form input.
let hasUnsavedInput = false;
document.addEventListener("input", () => (hasUnsavedInput = true));
document.addEventListener("job-ended", ({ target }) => {
  if (hasUnsavedInput) target.textContent = "This has ended. Its result shows when the page next loads.";
  else location.reload();
});

document.querySelector("[data-select]")?.select();
