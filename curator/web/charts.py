"""Colours, layout and label formatting for charts."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import plotly.graph_objects as go

# Mid-tones, which stand out on the light page and the dark one, and differ to colour-blind readers.
TEAL, ORANGE, BLUE, PINK, GOLD, GREY = "#1a9c94", "#e0662f", "#4a7fe0", "#cc6fa8", "#b8960c", "#869296"
COLOURS = (TEAL, ORANGE, BLUE, PINK, GOLD, "#8a63d2", "#5fa83c", "#c2454f")
_METHOD_STYLES = {
    "auto": (TEAL, "solid", "circle"),
    "sparse-coding": (ORANGE, "solid", "square"),
    "context-clustering": (BLUE, "solid", "diamond"),
    "word-clustering-1": (PINK, "solid", "triangle-up"),
    "word-clustering-2": (GOLD, "solid", "triangle-down"),
    "random-centroids": (GREY, "dot", "circle-open"),
    "target-vector": (GREY, "dash", "square-open"),
}
_MAX_LABEL_LENGTH = 36


@dataclass(frozen=True)
class Chart:
    title: str
    figure: dict[str, Any]


def build_chart(title: str, traces: Sequence[Any], x: dict[str, Any], y: dict[str, Any], **layout: Any) -> Chart:
    axis = {"automargin": True, "zeroline": False, "title_standoff": 10}
    defaults = {
        "height": 380,
        "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
        "legend": {"orientation": "h", "yref": "container", "yanchor": "bottom", "y": 0},
    }
    figure = go.Figure(traces, {**defaults, **layout, "xaxis": axis | x, "yaxis": axis | y, "template": {}})
    return Chart(title, figure.to_plotly_json())


def build_method_trace(method: str, x: Sequence[object], y: Sequence[float], **options: Any) -> go.Scatter:
    colour, dash, symbol = _METHOD_STYLES[method]
    line, marker = {"color": colour, "dash": dash, "width": 2}, {"symbol": symbol, "size": 7}
    return go.Scatter(x=x, y=y, name=method, mode="lines+markers", line=line, marker=marker, **options)


def format_label(text: str) -> str:
    """Truncate and escape `text`, because plotly interprets tags such as <a href>."""
    return escape(text if len(text) <= _MAX_LABEL_LENGTH else f"{text[: _MAX_LABEL_LENGTH - 1]}…", quote=False)
