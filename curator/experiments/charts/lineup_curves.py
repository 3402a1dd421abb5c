"""Figure 3 of Dong and Wang."""

from collections.abc import Sequence

from curator.web.charts import Chart, build_chart, build_method_trace
from induction.evaluation.results import Score


def build_precision_recall_chart(scores: Sequence[Score]) -> Chart:
    """The precision-recall curves for one k."""
    hover = "top %{text}: recall %{x:.3f}, precision %{y:.3f}"
    pick_labels = [str(p) for p in range(1, 2 * scores[0].value + 1)]
    lines = [
        build_method_trace(score.method, score.recall, score.precision, text=pick_labels, hovertemplate=hover)
        for score in scores
    ]
    return build_chart(
        f"Precision and recall at k = {scores[0].value}", lines, {"title": "Recall"}, {"title": "Precision"}
    )
