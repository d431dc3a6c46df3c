"""The geometry of the dashboard's pictures."""

import math
from itertools import groupby

from msgspec import Struct

from scorecard.ledger.books import RingLink
from scorecard.ledger.series import Series
from scorecard.model.target import Target
from scorecard.model.wording import clip, counted

_LEFT, _RIGHT, _TOP, _BOTTOM, _UNMEASURED_Y = 4, 216, 6, 50, 57
_MOST_POINTS = 60
_TONES = {"P": "good", "F": "bad", "B": "doubt", "M": "doubt", "S": "quiet"}
# A double holds no more, and a chart needs no more.
_LARGEST = 1e300


class Chart(Struct, frozen=True):
    targets: list[float]
    # A run that measured nothing breaks the line, and gets a dot below the chart.
    lines: list[str]
    dots: dict[str, str]
    caption: str


def chart(series: Series | None, target: Target, times: dict[int, float]) -> Chart:
    verdicts, values, runs = (series.verdicts, series.values, series.runs) if series else ("", [], [])
    shown = _thinned(verdicts)
    numbers = {index: _finite(values[index]) for index in shown if values[index]}
    bounds = [_finite(str(bound)) for bound in target.bounds]
    low, high = min([*numbers.values(), *bounds]), max([*numbers.values(), *bounds])
    moments = {index: times.get(int(runs[index]), 0.0) for index in shown}
    first, last = min(moments.values(), default=0.0), max(moments.values(), default=0.0)

    def y(value: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * ((value - low) / (high - low) if high > low else 0.5), 1)

    points, dots = {}, dict.fromkeys((_TONES[verdicts[index]] for index in shown), "")
    for index in shown:
        x = _LEFT + (_RIGHT - _LEFT) * ((moments[index] - first) / (last - first) if last > first else 1)
        points[index] = f"{x:.0f},{y(numbers[index]) if index in numbers else _UNMEASURED_Y}"
        dots[_TONES[verdicts[index]]] += f"M{points[index]}h0"
    lines = [
        " ".join(map(points.__getitem__, run)) for measured, run in groupby(shown, numbers.__contains__) if measured
    ]
    return Chart(list(map(y, bounds)), lines, dots, counted(len(verdicts), "run"))


def _finite(digits: str) -> float:
    return max(-_LARGEST, min(float(digits), _LARGEST))


def _thinned(verdicts: str) -> list[int]:
    """The runs to draw: the last, and one from each stretch. That is a failure if any, so none is smoothed away."""
    step = math.ceil(len(verdicts) / _MOST_POINTS) or 1
    picks = [max(verdicts.find("F", start, start + step), start) for start in range(0, len(verdicts), step)]
    return list(dict.fromkeys([*picks, len(verdicts) - 1])) if picks else []


class RingNode(Struct, frozen=True):
    x: float
    y: float
    label: str
    label_at: str
    anchor: str
    # The arrow from its checker.
    arc: str
    arrow: str
    tone: str
    title: str


class RingPicture(Struct, frozen=True):
    nodes: list[RingNode]
    view_box: str
    font_size: float
    dot: float


def ring_picture(links: dict[str, RingLink]) -> RingPicture:
    """Place the agents on a circle. `links` are in ring order."""
    crowded, step = len(links) > 8, 360 / max(len(links), 1)
    nodes = [
        _ring_node(agent, link, position * step - 90, step, crowded)
        for position, (agent, link) in enumerate(links.items())
    ]
    if crowded:
        return RingPicture(nodes, "-200 -200 400 400", min(11.0, 640 / len(links)), 2)
    return RingPicture(nodes, "-180 -100 360 200", 13, 4.5)


def _ring_node(agent: str, link: RingLink, angle: float, step: float, crowded: bool) -> RingNode:
    """An agent at `angle`, `step` degrees on from its checker. In a crowded ring the labels turn outward."""
    radius, label_gap, arrow_scale = (115, 8, 0.7) if crowded else (70, 14, 1.3)
    x, y = _point(angle, radius)
    label_at = "translate({},{})".format(*_point(angle, radius + label_gap))
    if crowded:
        upright = angle + 180 if x < 0 else angle
        label_at += f" rotate({upright:.0f})"
    arc = "M{},{}".format(*_point(angle - step, radius)) + f"A{radius},{radius} 0 0 1 {x},{y}"
    halfway = angle - step / 2
    arrow = "translate({},{})".format(*_point(halfway, radius)) + f" rotate({halfway + 90:.0f}) scale({arrow_scale})"
    title = f"{link.checker} recomputed {agent}: " + ", ".join(f"{n} {word}" for word, n in link.outcomes.items())
    return RingNode(x, y, clip(agent, 13), label_at, _anchor(x, crowded), arc, arrow, _tone(link), title)


def _point(degrees: float, distance: float) -> tuple[float, float]:
    radians = math.radians(degrees)
    return round(distance * math.cos(radians), 1), round(distance * math.sin(radians), 1)


def _anchor(x: float, crowded: bool) -> str:
    """Which end of a label stands at its place, so that it runs away from the ring."""
    if x < 0:
        return "end"
    return "start" if crowded or x > 1 else "middle"


def _tone(link: RingLink) -> str:
    if "hard" in link.outcomes:
        return "bad"
    return "doubt" if set(link.outcomes) <= {"unverified"} else "good"
