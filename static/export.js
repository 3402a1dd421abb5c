// Downloads with fetch(), so that the page can detect completion and show the export's notes.

const form = document.getElementById("export");

function updateContextsCheckbox() {
  const checkbox = form.elements.contexts;
  if (!checkbox) return;
  const { contexts } = form.querySelector("[name=format]:checked").dataset;
  Object.assign(checkbox, { checked: false, disabled: contexts === "never", required: contexts === "always" });
}

async function downloadExport(event) {
  event.preventDefault();
  const button = form.querySelector("button");
  if (button.ariaBusy) return;
  Object.assign(button, { ariaBusy: "true", textContent: "Exporting…" });
  try {
    const response = await fetch(form.action, { method: "POST", body: new FormData(form), redirect: "manual" });
    if (response.type === "opaqueredirect") return location.reload(); // shows the error message or the sign-in page
    if (!response.ok) throw new Error(`Export failed with ${response.status}`);
    const filename = response.headers.get("Content-Disposition").match(/filename="(.+)"/)[1];
    const link = Object.assign(document.createElement("a"), { download: filename });
    link.href = URL.createObjectURL(await response.blob());
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
    await htmx.ajax("GET", form.action, { target: "#latest-export", select: "#latest-export", swap: "outerHTML" });
  } catch {
    form.submit(); // a normal submission displays the error
  } finally {
    Object.assign(button, { ariaBusy: null, textContent: "Export" });
  }
}

if (form) {
  updateContextsCheckbox();
  form.addEventListener("change", ({ target }) => target.name === "format" && updateContextsCheckbox());
  form.addEventListener("submit", downloadExport);
}
