from collections.abc import Sequence

from curator.web.charts import Chart, build_chart, build_method_trace
from induction.evaluation.config import CONTROLS, EVALUATED_METHODS, METHOD_SPECIFIC_PARAMETERS
from induction.evaluation.results import Score

_PARAMETER_LABELS = {
    "k": "Senses a term (k)",
    "neighbours": "Neighbours (N)",
    "atoms": "Atoms (m)",
    "window": "Words on each side",
    "seed": "Seed",
}
METRIC_LABELS = {"area": "Area", "ari": "ARI", "b_cubed": "B-cubed", "senses_found": "Senses found"}


def build_sweep_chart(scores: Sequence[Score], parameter: str, metric: str) -> Chart:
    """Plot `metric` against `parameter` for the controls and the methods that use `parameter`."""
    lines, consumer = [], METHOD_SPECIFIC_PARAMETERS.get(parameter)
    for method in (consumer, *CONTROLS) if consumer else EVALUATED_METHODS:
        method_scores = [score for score in scores if (score.method, score.parameter) == (method, parameter)]
        spreads = [score.spread for score in method_scores]
        error_bars = {"array": spreads, "thickness": 1, "visible": metric == "area"}
        x = [str(score.value) for score in method_scores]
        y = [getattr(score, metric) for score in method_scores]
        lines.append(build_method_trace(method, x, y, error_y=error_bars, hovertemplate="%{y:.3f}"))
    return build_chart(_PARAMETER_LABELS[parameter], lines, {"type": "category"}, {"title": METRIC_LABELS[metric]})
