"""A graph is records (node, (value, neighbours)). Each round passes the neighbours on."""

import math
from collections.abc import Iterable
from itertools import combinations
from typing import Any

import mrlab as mr
from mrlab.examples import Emits

Node = tuple[float, list[Any]]


def as_records(graph: Any, value_of: Any) -> mr.InputFormat:
    """Make records of a networkx graph. `value_of` gives each node its first value."""
    records = []
    for node in graph:
        neighbours = sorted(graph[node])
        records.append((node, (value_of(node), neighbours)))
    return mr.records(records)


def offer_distances(node: Any, record: Node) -> Emits:
    distance, neighbours = record
    yield node, record
    if distance < math.inf:
        for neighbour in neighbours:
            yield neighbour, (distance + 1, [])


def keep_least(node: Any, records: Iterable[Node]) -> Emits:
    values = []
    own_neighbours: list[Any] = []
    for value, neighbours in records:
        values.append(value)
        if len(neighbours) > len(own_neighbours):  # an offer has an empty list
            own_neighbours = neighbours
    yield node, (min(values), own_neighbours)


breadth_first = mr.Job(offer_distances, keep_least, combiner=keep_least, name="breadth first")


def offer_labels(node: Any, record: Node) -> Emits:
    label, neighbours = record
    yield node, record
    for neighbour in neighbours:
        yield neighbour, (label, [])


components = mr.Job(offer_labels, keep_least, combiner=keep_least, name="components")


def share_rank(page: Any, record: Node) -> Emits:
    rank, links = record
    yield page, ("self", rank, links)
    for link in links:
        yield link, ("share", rank / len(links), [])


def new_rank(page: Any, messages: Iterable[tuple[str, float, list[Any]]], ctx: mr.Context) -> Emits:
    """The state is the rank that pages without links held in the round before."""
    old, links, received = 0.0, [], 0.0
    for tag, amount, own_links in messages:
        if tag == "self":
            old, links = amount, own_links
        else:
            received += amount
    pages, dangling = ctx.conf["pages"], ctx.conf["state"]
    rank = 0.15 / pages + 0.85 * (received + dangling / pages)
    tolerance = ctx.conf.get_float("tolerance", 1e-6)
    ctx.count("Pages", "moved", abs(rank - old) > tolerance)  # True adds 1, and False adds 0
    ctx.count("Rank", "dangling", 0 if links else round(rank * 10**12))
    yield page, (rank, links)


rank_round = mr.Job(mapper=share_rank, reducer=new_rank, name="PageRank")


def dangling_rank(state: float, run: Any) -> float:
    return float(run.counters["Rank", "dangling"] / 10**12)


def no_page_moved(latest: Any) -> bool:
    return bool(latest.counters["Pages", "moved"] == 0)


def page_rank(graph: Any, tolerance: float = 1e-6) -> Any:
    pages = len(graph)
    without_links = [page for page in graph if not graph[page]]
    return mr.iterate(
        rank_round,
        as_records(graph, lambda page: 1 / pages),
        state=len(without_links) / pages,
        update=dangling_rank,
        chain=True,
        until=no_page_moved,
        max_rounds=200,
        conf={"pages": pages, "tolerance": tolerance},
    )


def from_the_lesser_end(one: Any, other: Any, ctx: mr.Context) -> Emits:
    """Each undirected edge is given once. With "degrees", the lesser end has fewer neighbours."""
    if one == other:  # an edge from a node to itself is in no triangle
        return
    degrees = ctx.conf.get("degrees", {})
    if (degrees.get(one, 0), one) < (degrees.get(other, 0), other):
        yield one, other
    else:
        yield other, one


def wedges(node: Any, neighbours: Iterable[Any]) -> Emits:
    around = sorted(set(neighbours))
    for neighbour in around:
        yield (min(node, neighbour), max(node, neighbour)), None  # the edge itself
    for ends in combinations(around, 2):
        yield ends, node  # a triangle, if these two are joined


def closed(ends: tuple[Any, Any], corners: Iterable[Any]) -> Emits:
    found = list(corners)
    if None not in found:  # no edge joins the two ends
        return
    for corner in found:
        if corner is not None:
            triangle = sorted([ends[0], ends[1], corner])
            yield tuple(triangle), None


triangles = mr.Pipeline(
    mr.Job(mapper=from_the_lesser_end, reducer=wedges, name="wedges"),
    mr.Job(reducer=closed, name="close"),
)
