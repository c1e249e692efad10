"""Draws one piece of a graph as SVG: boxes, and labelled curves between them. Sizes are in pixels."""

from __future__ import annotations

from collections import defaultdict
from typing import Literal, NamedTuple

from crumbs.graph.results import EdgeData, Node
from crumbs.model.edge import SYMMETRIC
from crumbs.web.dashboard.layout import Piece, Place
from crumbs.web.dashboard.markup import Markup, h
from crumbs.web.dashboard.parts import title_link

# The class of an edge's line. A stated relation has none.
LineStyle = Literal["", "weak", "hint"]

_BOX_WIDTH = 196
_BOX_HEIGHT = 62
_LEVELS_IN_A_WINDOW = 4
_NARROW_RATIO = 1.3  # A piece is narrow if it has fewer slots than this for each level.
_LOOP_REACH = 0.7  # An edge within one level bends out by this share of the gap between levels.
_ARROW_SIZE = 4
_LABEL_WIDTH = 72
_LABEL_HEIGHT = 14
_LABEL_BASELINE = 4
_LONGEST_LABEL = 18  # In characters.
_LABEL_POSITIONS = (0.5, 0.64, 0.36, 0.78, 0.22)  # How far along its curve a label may stand, the best first.


class _Point(NamedTuple):
    x: float
    y: float


class _FlowPoint(NamedTuple):
    """A point measured along the direction in which the levels follow each other, and across it."""

    along: float
    across: float


class _Curve(NamedTuple):
    """A cubic Bézier curve."""

    start: _Point
    start_control: _Point
    end_control: _Point
    end: _Point

    def point_at(self, t: float) -> _Point:
        weights = ((1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3)
        x = sum(weight * point.x for weight, point in zip(weights, self, strict=True))
        y = sum(weight * point.y for weight, point in zip(weights, self, strict=True))
        return _Point(x, y)


class _Flow(NamedTuple):
    """The direction in which the levels follow each other, with the sizes that go with it."""

    is_downward: bool
    box_along: int
    box_across: int
    level_gap: int
    slot_gap: int

    def corner(self, place: Place) -> _FlowPoint:
        along = place.level * (self.box_along + self.level_gap)
        across = place.slot * (self.box_across + self.slot_gap)
        return _FlowPoint(along, across)

    def on_page(self, point: _FlowPoint) -> _Point:
        if self.is_downward:
            return _Point(x=point.across, y=point.along)
        return _Point(x=point.along, y=point.across)


_RIGHTWARD = _Flow(is_downward=False, box_along=_BOX_WIDTH, box_across=_BOX_HEIGHT, level_gap=116, slot_gap=16)
_DOWNWARD = _Flow(is_downward=True, box_along=_BOX_HEIGHT, box_across=_BOX_WIDTH, level_gap=64, slot_gap=36)


def draw_piece(piece: Piece, nodes: dict[str, Node], highlighted: set[str]) -> Markup:
    flow = _choose_flow(piece)
    corners = {id: flow.corner(place) for id, place in piece.places.items()}
    ends = _edge_ends(piece.edges, corners, flow)
    extremes = []  # These are the points that may lie furthest to the right or down.

    lines = []
    labels = []
    label_points: list[_Point] = []
    for index, edge in enumerate(piece.edges):
        curve = _curve_between(ends[index, edge["from"]], ends[index, edge["to"]], flow)
        lines.append(_draw_edge(edge, curve, nodes))
        extremes.append(curve.start_control)
        # If there is no room for a label, the tooltip and the list of edges still name the predicate.
        point = _free_label_point(curve, label_points)
        if point:
            label_points.append(point)
            labels.append(_draw_label(edge, point))

    boxes = []
    for id, corner in corners.items():
        x, y = flow.on_page(corner)
        content = node_box(nodes[id], is_highlighted=id in highlighted)
        boxes.append(h("foreignObject", content, x=x, y=y, width=_BOX_WIDTH, height=_BOX_HEIGHT))
        extremes.append(_Point(x + _BOX_WIDTH, y + _BOX_HEIGHT))

    width = max(point.x for point in extremes)
    height = max(point.y for point in extremes)
    return h("svg.graph", lines, labels, boxes, width=width, height=height)


def node_box(node: Node, *, is_highlighted: bool) -> Markup:
    is_retired = node["status"] not in ("active", None)
    facts: list[str] = [node["type"]]
    if node["scope"] and node["scope"] != "project":
        facts.append(node["scope"])
    if is_retired:
        facts.append(str(node["status"]))
    elif node["open"] is not None:
        facts.append("open" if node["open"] else "solved")
    selector = f"div.node.{node['kind']}"
    if is_retired:
        selector += ".retired"
    if is_highlighted:
        selector += ".marked"
    return h(selector, h("small", " · ".join(facts)), node_link(node), data_type=node["type"], title=node["title"])


def node_link(node: Node) -> Markup:
    return title_link(node["path"], node["title"])


def describe_edge(edge: EdgeData) -> str:
    words = edge["predicate"].replace("_", " ")
    if edge["proposal"]:
        return f"{words} (proposed)"
    if edge["inferred"]:
        return f"{words} (inferred)"
    return words


def line_style(edge: EdgeData) -> LineStyle:
    if edge["kind"] == "hint":
        return "hint"
    if edge["kind"] != "relation" or edge["inferred"]:
        return "weak"
    return ""


def _choose_flow(piece: Piece) -> _Flow:
    """A long and narrow piece runs down the page, since that is the way that a page scrolls."""
    levels = max(place.level for place in piece.places.values()) + 1
    slots = max(place.slot for place in piece.places.values()) + 1
    is_long = levels > _LEVELS_IN_A_WINDOW
    is_narrow = slots < _NARROW_RATIO * levels
    return _DOWNWARD if is_long and is_narrow else _RIGHTWARD


def _edge_ends(edges: list[EdgeData], corners: dict[str, _FlowPoint], flow: _Flow) -> dict[tuple[int, str], _FlowPoint]:
    """Returns where each edge meets each of its two boxes, by the edge's index and the node's id.

    The edges on one side of a box are spread along that side in the order of their far ends, so they do not cross.
    """
    edges_by_side = defaultdict(list)
    for index, edge in enumerate(edges):
        for id, other in ((edge["from"], edge["to"]), (edge["to"], edge["from"])):
            is_front = corners[other].along >= corners[id].along
            edges_by_side[id, is_front].append((corners[other].across, index))
    ends = {}
    for (id, is_front), far_ends in edges_by_side.items():
        corner = corners[id]
        along = corner.along + flow.box_along if is_front else corner.along
        for rank, (_, index) in enumerate(sorted(far_ends), start=1):
            across = corner.across + flow.box_across * rank / (len(far_ends) + 1)
            ends[index, id] = _FlowPoint(along, across)
    return ends


def _curve_between(start: _FlowPoint, end: _FlowPoint, flow: _Flow) -> _Curve:
    is_within_level = start.along == end.along
    bend = start.along + _LOOP_REACH * flow.level_gap if is_within_level else (start.along + end.along) / 2
    return _Curve(
        start=flow.on_page(start),
        start_control=flow.on_page(_FlowPoint(bend, start.across)),
        end_control=flow.on_page(_FlowPoint(bend, end.across)),
        end=flow.on_page(end),
    )


def _draw_edge(edge: EdgeData, curve: _Curve, nodes: dict[str, Node]) -> Markup:
    tooltip = h("title", f"{nodes[edge['from']]['title']}\n{describe_edge(edge)}\n{nodes[edge['to']]['title']}")
    start, *other_points = (_coordinates(point) for point in curve)
    shapes = [h("path", d=f"M{start}C{' '.join(other_points)}")]
    is_directed = edge["kind"] != "hint" and edge["predicate"] not in SYMMETRIC
    if is_directed:
        shapes.append(_draw_arrowhead(curve))
    selector = f"g.edge.{line_style(edge)}"
    if edge["predicate"] in ("contradicts", "blocks"):
        selector += ".against"
    return h(selector, tooltip, shapes)


def _draw_arrowhead(curve: _Curve) -> Markup:
    """Draws a triangle with its tip at the curve's end. A curve always arrives horizontally or vertically."""
    back_x = _ARROW_SIZE * _sign(curve.end_control.x - curve.end.x)
    back_y = _ARROW_SIZE * _sign(curve.end_control.y - curve.end.y)
    to_first_corner = f"l{2 * back_x + back_y},{2 * back_y + back_x}"
    to_second_corner = f"l{-2 * back_y},{-2 * back_x}"
    return h("path.arrow", d=f"M{_coordinates(curve.end)}{to_first_corner}{to_second_corner}z")


def _free_label_point(curve: _Curve, taken: list[_Point]) -> _Point | None:
    for position in _LABEL_POSITIONS:
        point = curve.point_at(position)
        if not any(_labels_overlap(point, other) for other in taken):
            return point
    return None


def _labels_overlap(first: _Point, second: _Point) -> bool:
    return abs(first.y - second.y) < _LABEL_HEIGHT and abs(first.x - second.x) < _LABEL_WIDTH


def _draw_label(edge: EdgeData, point: _Point) -> Markup:
    words = edge["predicate"].replace("_", " ")
    return h("text", words[:_LONGEST_LABEL], x=round(point.x), y=round(point.y + _LABEL_BASELINE))


def _coordinates(point: _Point) -> str:
    return f"{point.x:.0f},{point.y:.0f}"


def _sign(number: float) -> int:
    if number == 0:
        return 0
    return 1 if number > 0 else -1
