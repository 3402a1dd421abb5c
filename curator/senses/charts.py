from html import escape

import numpy as np
import plotly.graph_objects as go

from curator.contexts.concordance import Concordance, ConcordanceLine
from curator.web.charts import BLUE, GOLD, GREY, ORANGE, PINK, TEAL, Chart, build_chart, format_label
from inventory.models import Candidate

_COLOURS = (TEAL, ORANGE, BLUE, PINK, GOLD)
_SYMBOLS = ("circle", "diamond", "square", "triangle-up", "cross", "star")
_HOVER_WIDTH = 60


def build_occurrence_map_chart(
    concordance: Concordance, titles: dict[Candidate, str], occurrences: np.ndarray, coordinates: np.ndarray
) -> Chart:
    """Plot one trace per card. A point's `customdata` is its occurrence number, which a click opens."""
    traces = []
    for card_index, (card, title) in enumerate(titles.items()):
        card_mask = concordance.assignments.candidate[occurrences] == card.position
        texts = [_format_hover_text(line) for line in concordance.read_lines(occurrences[card_mask])]
        symbol_index, colour_index = divmod(card_index, len(_COLOURS))
        colour, symbol = (
            (GREY, "x") if card.leftover else (_COLOURS[colour_index], _SYMBOLS[symbol_index % len(_SYMBOLS)])
        )
        x, y = coordinates[card_mask].astype(float).round(2).T.tolist()
        points = {"x": x, "y": y, "text": texts, "customdata": occurrences[card_mask].tolist()}
        marker = {"color": colour, "symbol": symbol, "size": 8, "opacity": 0.8}
        traces.append(go.Scatter(**points, name=format_label(title), mode="markers", marker=marker, hoverinfo="text"))
    hidden_axis = {"visible": False}
    title = f"{len(occurrences):,} contexts, with like ones near each other"
    return build_chart(
        title, traces, hidden_axis, hidden_axis, height=500, showlegend=True, legend={}, hovermode="closest"
    )


def _format_hover_text(line: ConcordanceLine) -> str:
    left, right = line.left[-_HOVER_WIDTH:], line.right[:_HOVER_WIDTH]
    return f"{_escape_text(left)}<br><b>{_escape_text(line.hit)}</b> {_escape_text(right)}"


def _escape_text(text: str) -> str:
    """Collapse whitespace and escape `text`, since plotly interprets HTML tags."""
    return escape(" ".join(text.split()), quote=False)
