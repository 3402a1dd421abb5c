from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from curator.web.charts import Chart, build_chart, format_label


def build_overlap_heatmap(
    shared_counts: np.ndarray, card_names: Sequence[Sequence[str]], run_labels: Sequence[str]
) -> Chart:
    """Plot `shared_counts`, with shape (left cards, right cards), normalised by row."""
    left, right = ([format_label(name) for name in side] for side in card_names)
    heatmap = go.Heatmap(
        x=right,
        y=left,
        z=(shared_counts / np.maximum(shared_counts.sum(axis=1, keepdims=True), 1)).tolist(),
        text=[[f"{count:,}" if count else "" for count in row] for row in shared_counts.tolist()],
        texttemplate="%{text}",
        hovertemplate="%{z:.0%} of %{y}<br>is on %{x}<extra></extra>",
        colorscale=[[0, "rgba(26,156,148,0.04)"], [1, "rgba(26,156,148,0.75)"]],
        zmin=0,
        zmax=1,
        showscale=False,
        xgap=2,
        ygap=2,
    )
    axis = {"type": "category", "showgrid": False, "dtick": 1}
    y_axis = {**axis, "title": run_labels[0], "autorange": "reversed"}
    return build_chart(
        "Occurrences that the cards share",
        [heatmap],
        {**axis, "title": run_labels[1]},
        y_axis,
        height=190 + 26 * len(left),
    )
