"""Toddenroth's Figures 1 and 2, for up to four terms."""

from collections.abc import Sequence
from itertools import combinations, cycle

import plotly.graph_objects as go

from curator.web.charts import COLOURS, GREY, Chart, build_chart, format_label
from induction.homonyms.results import TermTrialResults

_SYMBOLS = ("circle", "square", "diamond", "triangle-up")
_MAX_PLOTTED_SENSES = 4


def build_projection_chart(terms: Sequence[TermTrialResults], vectors: str) -> Chart:
    """Plot one symbol per term and one colour per sense, with arrows between a term's sense means."""
    traces, arrows, colours = [], [], cycle(COLOURS)
    for term, symbol in zip(terms, _SYMBOLS, strict=False):
        projections = term.clouds[vectors][:_MAX_PLOTTED_SENSES]
        for (sense, count), projection in zip(term.senses, projections, strict=False):
            x, y = zip(*projection.points, strict=True)
            name = f"{format_label(f'{term.term}: {sense}')} ({count:,})"
            marker = {"color": next(colours), "symbol": symbol, "size": 6, "opacity": 0.6}
            hover = {"hoverinfo": "name", "hoverlabel_namelength": -1}
            traces.append(go.Scatter(x=x, y=y, name=name, mode="markers", marker=marker, **hover))
        arrows += [
            {"ax": tail.mean[0], "ay": tail.mean[1], "x": head.mean[0], "y": head.mean[1], "text": ""}
            | {"axref": "x", "ayref": "y", "arrowhead": 2, "arrowwidth": 1.5}
            for tail, head in combinations(projections, 2)
        ]
    x_axis, y_axis = {"title": "First principal component"}, {"title": "Second"}
    return build_chart(
        "Contexts, and arrows between their senses' means",
        traces,
        x_axis,
        y_axis,
        height=440,
        legend={"x": 1.02, "y": 1},
        annotations=arrows,
    )


def build_roc_chart(terms: Sequence[TermTrialResults], vectors: str) -> Chart:
    diagonal_style = {"line": {"color": GREY, "dash": "dot", "width": 1}, "showlegend": False, "hoverinfo": "skip"}
    traces = [go.Scatter(x=[0, 1], y=[0, 1], mode="lines", **diagonal_style)]
    for term, colour, dash in zip(terms, COLOURS, ("solid", "dash", "dashdot", "dot"), strict=False):
        (trial,) = (trial for trial in term.trials if trial.vectors == vectors and trial.filtered)
        x, y = zip(*trial.roc, strict=True)
        name = f"{format_label(term.term)} ({trial.quartiles.median:.3f})"
        traces.append(go.Scatter(x=x, y=y, name=name, mode="lines", line={"color": colour, "dash": dash}))
    x_axis, y_axis = {"title": "1 − specificity"}, {"title": "Sensitivity"}
    return build_chart("ROC curves of the median sample", traces, x_axis, y_axis, height=480, showlegend=True)


def build_auc_box_chart(terms: Sequence[TermTrialResults]) -> Chart:
    """Plot one colour per set of vectors, with hollow boxes for the trials that keep stop words."""
    traces = []
    for trial_index, trial in enumerate(terms[0].trials):
        colour = COLOURS[trial_index // 2]
        traces.append(
            go.Box(
                x=[term_index for term_index, term in enumerate(terms) for _ in term.trials[trial_index].aucs],
                y=[auc for term in terms for auc in term.trials[trial_index].aucs],
                name=f"{format_label(trial.vectors)}, stop words {'removed' if trial.filtered else 'kept'}",
                marker={"color": colour, "size": 3},
                line_width=1.5,
                fillcolor=None if trial.filtered else "rgba(0,0,0,0)",
            )
        )
    x_axis = {"tickvals": list(range(len(terms))), "ticktext": [format_label(term.term) for term in terms]}
    y_axis = {"title": "AUC out of bag", "hoverformat": ".3f"}
    return build_chart(
        "AUC over the bootstrap samples", traces, x_axis | {"showgrid": False}, y_axis, boxmode="group", height=480
    )
