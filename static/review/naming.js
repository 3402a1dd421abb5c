// Names a sense that has only a concept id. The page is not reloaded, which preserves the undo stack.

import { announceAction, renderError } from "./render.js";

export async function submitSenseName(controller, form) {
  const { termView } = controller;
  form.closest("dialog").close();
  try {
    await fetch(form.action, { method: "POST", body: new FormData(form), redirect: "manual" });
    const page = new DOMParser().parseFromString(await (await fetch(termView.url)).text(), "text/html");
    const isNamed = ({ id }) => id === Number(form.dataset.names);
    const sense = JSON.parse(page.querySelector(".sheet script").textContent).senses.find(isNamed);
    const errorNotice = page.querySelector("main > .notice.error:not([hidden])");
    Object.assign(termView.senses.find(isNamed), sense);
    for (const status of Object.values(termView.standings)) if (status.sense === sense.id) status.name = sense.label;
    controller.render();
    if (errorNotice) renderError(errorNotice.textContent);
    else announceAction(`${termView.term}: named “${sense.label}”`);
  } catch {
    renderError("The server did not confirm the name. Reload the page to see whether it was saved.");
  }
}
