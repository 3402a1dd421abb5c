from collections import Counter
from collections.abc import Sequence

import plotly.graph_objects as go

from curator.contexts.occurrence_labels import NO_SENSE
from curator.reports.sense_shares import UNDATED, CountGroup
from curator.web.charts import COLOURS, GREY, Chart, build_chart, format_label

_MAX_YEAR_SPAN = 100
Series = Sequence[tuple[str, Sequence[int]]]  # (legend label, sense ids)


def build_share_chart(title: str, groups: Sequence[CountGroup], series: Series) -> Chart:
    """Plot a stacked bar for each of `groups`: checked occurrences are solid, assigned ones hatched."""
    bars = []
    for (name, sense_ids), colour in zip(series, COLOURS, strict=False):
        hatch_pattern = {"shape": "/", "fillmode": "overlay", "size": 7, "solidity": 0.25, "fgcolor": "#fff"}
        bars.append(_build_bar(groups, f"{format_label(name)}, checked", sense_ids, True, {"color": colour}))
        bars.append(
            _build_bar(
                groups, f"{format_label(name)}, assigned", sense_ids, False, {"color": colour, "pattern": hatch_pattern}
            )
        )
    bars.append(_build_bar(groups, "unassigned", [NO_SENSE], False, {"color": GREY, "opacity": 0.35}))
    # Ticks are positions, because two long names can be truncated to the same label.
    step = len(groups) // 16 + 1
    ticks = [(position, f"{format_label(group.name)}<br>n = {group.total:,}") for position, group in enumerate(groups)][
        ::-step
    ]
    x_axis = {"tickvals": [position for position, _ in ticks], "ticktext": [text for _, text in ticks]}
    y_axis = {"title": "Share of occurrences", "tickformat": ".0%", "range": [0, 1]}
    return build_chart(
        title,
        [bar for bar in bars if any(bar.y)],
        x_axis,
        y_axis,
        barmode="stack",
        showlegend=True,
        legend_traceorder="normal",
    )


def _build_bar(
    groups: Sequence[CountGroup], name: str, sense_ids: Sequence[int], checked: bool, marker: dict[str, object]
) -> go.Bar:
    counts = [group.count_occurrences(sense_ids, checked) for group in groups]
    return go.Bar(
        y=[count / (group.total or 1) for count, group in zip(counts, groups, strict=True)],
        hovertext=[
            f"{format_label(group.name)}: {count:,} of {group.total:,}"
            for count, group in zip(counts, groups, strict=True)
        ],
        hovertemplate="%{fullData.name}<br>%{hovertext} (%{y:.1%})<extra></extra>",
        name=name,
        marker=marker,
        width=min(0.8, len(groups) / 5),
    )


def fill_missing_years(years: Sequence[CountGroup]) -> list[CountGroup]:
    """Add an empty group for each missing year, so that the axis is linear in time."""
    groups_by_name = {group.name: group for group in years}
    year_numbers = [int(name) for name in groups_by_name if name != UNDATED]
    span = range(min(year_numbers), max(year_numbers) + 1)
    # Skipped for long spans, so that an outlier such as 9999 does not compress the axis.
    empty_groups = (
        {f"{year:04}": CountGroup(f"{year:04}", Counter()) for year in span} if len(span) <= _MAX_YEAR_SPAN else {}
    )
    return [group for _, group in sorted((empty_groups | groups_by_name).items())]
