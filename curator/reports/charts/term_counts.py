from collections import Counter
from collections.abc import Iterable

import plotly.graph_objects as go

from curator.web.charts import TEAL, Chart, build_chart

MAX_LABELLED_BARS = 40


def build_term_histogram(title: str, x_title: str, counts: Iterable[int]) -> Chart:
    """Plot the number of terms for each value in `counts`, which has one value per term."""
    frequencies = Counter(counts)
    values = range(min(frequencies), max(frequencies) + 1)
    bars = go.Bar(
        x=[str(value) for value in values],
        y=[frequencies[value] for value in values],
        text=[
            f"{frequencies[value]:,}" if frequencies[value] and len(values) <= MAX_LABELLED_BARS else ""
            for value in values
        ],
        textposition="outside",
        cliponaxis=False,
        marker_color=TEAL,
        width=min(0.8, len(values) / 10),
        hovertemplate="%{y:,} with %{x}<extra></extra>",
    )
    y_axis = {"title": "Terms", "dtick": 1 if max(frequencies.values()) < 6 else None}
    return build_chart(title, [bars], {"title": x_title, "type": "category"}, y_axis, height=240)
