"""Pictures of domains, lifetimes and timings. Each function returns matplotlib's axes."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from .errors import import_extra
from .isl import Map
from .model import Array, Loop, Scalar, Statement
from .region import Region

_Point = tuple[int, ...]


def _get_axes(axes: Any, height: float = 4.5) -> Any:
    pyplot = import_extra("matplotlib.pyplot", "plot")
    return axes or pyplot.subplots(figsize=(6.5, height), layout="constrained")[1]


def _use_whole_ticks(*axes: Any) -> None:
    ticker = import_extra("matplotlib.ticker", "plot")
    for axis in axes:
        axis.set_major_locator(ticker.MaxNLocator(integer=True))


def _get_times(statement: Statement, params: Mapping[str, int]) -> dict[_Point, _Point]:
    """The time of each instance. Its odd positions are the counters of the loops."""
    instances = statement.domain.points(**params)
    if not instances:
        return {}
    region, rank = statement.region, len(instances[0])
    timed = Map(region._core.timed_instances(region._key, statement.name))
    return {point[:rank]: point[rank:] for point in timed.points(**params)}


def domain(
    statement: Statement,
    params: Mapping[str, int],
    *,
    dims: tuple[int, int] = (0, 1),
    tiles: Sequence[Loop] = (),
    axes: Any = None,
) -> Any:
    """Draw the instances of a statement along two of its `dims`, for small `params`.

    Arrows go from each write to the reads of its value. Instances have one colour for each
    iteration of `tiles`, the loops that `Region.tile` returned.
    """
    axes = _get_axes(axes)
    times = _get_times(statement, params)
    rank = len(next(iter(times), ()))

    def project(instance: _Point) -> _Point:
        row, column = (instance[dim] if dim < rank else 0 for dim in dims)
        return column, row

    positions = [2 * loop.depth + 1 for loop in tiles]
    groups = defaultdict(set)
    for instance, time in times.items():
        groups[tuple(time[position] for position in positions)].add(project(instance))
    colours = import_extra("matplotlib", "plot").colormaps["tab20"]
    for number, (_, points) in enumerate(sorted(groups.items())):
        colour = colours((2 * number + number // 10) % 20)
        axes.scatter(*zip(*points, strict=True), color=colour, s=70, zorder=3)

    region = statement.region
    written = {access.storage for access in statement.accesses if access.kind != "read"}
    arrows = {
        (project(pair[:rank]), project(pair[rank:]))
        for storage in written
        for lifetime in region.lifetimes(storage)
        if lifetime.writer == lifetime.reader == statement.name
        for pair in lifetime.relation.points(**params)
    }
    style = {"arrowstyle": "->", "color": "0.4", "shrinkA": 5, "shrinkB": 5}
    for source, sink in sorted(arrows):
        if source != sink:
            axes.annotate("", sink, source, arrowprops=style)

    axes.set(title=statement.name, xlabel=f"dimension {dims[1]}", ylabel=f"dimension {dims[0]}")
    axes.set_aspect("equal")
    axes.margins(0.08)
    axes.invert_yaxis()
    _use_whole_ticks(axes.xaxis, axes.yaxis)
    return axes


def lifetimes(
    region: Region,
    params: Mapping[str, int],
    storage: Sequence[Array | Scalar | str] | None = None,
    *,
    axes: Any = None,
) -> Any:
    """Draw how long the values that the region writes are needed, in scalars and elements.

    A dot is a write. Its bar lasts until the last read, or to the end for a value that outlasts
    the region. By default this shows all storage that is written.
    """
    times = {statement.name: _get_times(statement, params) for statement in region.statements}
    in_order = sorted(time for own in times.values() for time in own.values())
    step_at = {time: step for step, time in enumerate(in_order)}
    ranks = {name: len(next(iter(own), ())) for name, own in times.items()}
    writes = [access for access in region.accesses if access.kind != "read"]
    if storage is None:
        storage = list(dict.fromkeys(access.storage for access in writes))
    names = [item if isinstance(item, str) else item.name for item in storage]

    # By storage and element: from the step of each write to that of its last read.
    rows: dict[tuple[int, _Point], dict[int, int]] = defaultdict(dict)
    for number, name in enumerate(names):
        for access in writes:
            if access.storage == name:
                writer = access.statement.name
                touched = Map(region._core.touched(region._key, writer, access.index))
                for point in touched.points(**params):
                    step = step_at[times[writer][point[: ranks[writer]]]]
                    rows[number, point[ranks[writer] :]][step] = step
        for lifetime in region.lifetimes(name):
            middle = ranks[lifetime.writer]
            end = middle + ranks[lifetime.reader]
            for point in lifetime.elements.points(**params):
                first = step_at[times[lifetime.writer][point[:middle]]]
                last = step_at[times[lifetime.reader][point[middle:end]]]
                spans = rows[number, point[end:]]
                spans[first] = max(spans[first], last)

    axes = _get_axes(axes, 1.2 + 0.3 * len(rows))
    lasting = {array.name for array in region.arrays if not array.is_buffer}
    lasting |= {scalar.name for scalar in region.scalars if scalar.kind == "exit"}
    labels = []
    for row, ((number, element), spans) in enumerate(sorted(rows.items())):
        labels.append(names[number] + (str(list(element)) if element else ""))
        if names[number] in lasting:
            spans[max(spans)] = len(in_order)
        heights = [row] * len(spans)
        axes.hlines(heights, list(spans), list(spans.values()), f"C{number}", lw=7, alpha=0.4)
        axes.scatter(list(spans), heights, color=f"C{number}", s=18, zorder=3)
    axes.set_yticks(range(len(labels)), labels)
    axes.set(xlabel="statement instances, in the order of the schedule")
    axes.set_ylim(len(labels) - 0.5, -0.5)
    _use_whole_ticks(axes.xaxis)
    return axes


def timings(seconds: Mapping[str, float], *, axes: Any = None) -> Any:
    """Draw a bar for each variant, labelled with its speed-up over the first."""
    axes = _get_axes(axes, 1.0 + 0.35 * len(seconds))
    values = list(seconds.values())
    bars = axes.barh(list(seconds), [value * 1e3 for value in values])
    axes.bar_label(bars, [f"{values[0] / value:.1f}x" for value in values], padding=3)
    axes.set(xlabel="time (ms)")
    axes.margins(x=0.12)
    axes.invert_yaxis()
    return axes
