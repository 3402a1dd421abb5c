// A click on a point of the map opens its document.

import "./charts.js";
import { openPreview } from "./page.js";

const container = document.querySelector("[data-documents]");
container.querySelector(".chart").on("plotly_click", ({ points }) => openPreview(`${container.dataset.documents}${points[0].customdata}/`));
