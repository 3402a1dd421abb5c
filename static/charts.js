// Renders each .chart with the page's colours, and again when the colour scheme changes.

const config = { responsive: true, displaylogo: false, showSendToCloud: false, modeBarButtons: [["toImage", "resetScale2d"]] };

// Reading a custom property leaves light-dark() unresolved, so resolve it on a temporary element.
function resolveColour(name) {
  const probe = document.body.appendChild(document.createElement("i"));
  probe.style.color = `var(--${name})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

function renderCharts() {
  const [surface, ink, muted, line] = ["surface", "ink", "muted", "line"].map(resolveColour);
  const axis = { gridcolor: line, linecolor: line, color: muted };
  const template = {
    data: { heatmap: [{ textfont: { color: ink } }] },
    layout: {
      paper_bgcolor: surface,
      plot_bgcolor: surface,
      font: { color: ink, size: 12, family: getComputedStyle(document.body).fontFamily },
      modebar: { bgcolor: surface, color: muted, activecolor: ink },
      annotationdefaults: { arrowcolor: ink },
      xaxis: axis,
      yaxis: axis,
    },
  };
  for (const chart of document.querySelectorAll(".chart")) {
    const { data, layout } = JSON.parse(chart.nextElementSibling.textContent);
    Plotly.react(chart, data, { ...layout, template }, config);
  }
}

renderCharts();
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", renderCharts);
