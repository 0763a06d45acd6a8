"""These jobs run k-means in three ways. The centres are a list in ctx.conf["state"]."""

import math
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import mrlab as mr
from mrlab.examples import Emits
from mrlab.examples.counting import total

Point = tuple[float, ...]


def as_point(offset: int, row: dict[str, float | None], ctx: mr.Context) -> Emits:
    if None in row.values():
        ctx.count("Skipped", "points with a missing coordinate")
    else:
        yield offset, tuple(row.values())


point_table = partial(mr.CsvInput, types=float)
read_points = mr.Job(as_point, reducers=0, input_format=point_table)


def nearest(point: Point, centres: Sequence[Point]) -> int:
    distances = [math.dist(point, centre) for centre in centres]
    return distances.index(min(distances))


def assign(number: int, point: Point, ctx: mr.Context) -> Emits:
    yield nearest(point, ctx.conf["state"]), (point, 1)


def sum_of_points(points: Sequence[Point]) -> Point:
    sums = []
    for axis in range(len(points[0])):
        coordinates = [point[axis] for point in points]
        sums.append(math.fsum(coordinates))
    return tuple(sums)


def add_points(centre: int, parts: Iterable[tuple[Point, int]]) -> Emits:
    points = []
    total_count = 0
    for point, count in parts:
        points.append(point)
        total_count += count
    yield centre, (sum_of_points(points), total_count)


def move_centre(centre: int, parts: Iterable[tuple[Point, int]], ctx: mr.Context) -> Emits:
    for _, (sums, count) in add_points(centre, parts):  # it yields exactly one pair
        mean = tuple(axis_sum / count for axis_sum in sums)
        has_moved = math.dist(mean, ctx.conf["state"][centre]) > 1e-9
        ctx.count("Centres", "moved", int(has_moved))
        yield centre, mean


one_round = mr.Job(mapper=assign, combiner=add_points, reducer=move_centre, name="k-means")


def next_centres(centres: Sequence[Any], run: Any) -> list[Any]:
    updated = list(centres)  # a centre without points is not in the output, and stays where it is
    for number, mean in run.output:
        updated[number] = mean
    return updated


def none_moved(latest: Any) -> bool:
    return bool(latest.counters["Centres", "moved"] == 0)


def k_means(points: Any, start: Sequence[Any], job: Any = one_round, **options: Any) -> Any:
    return mr.iterate(
        job, points, state=list(start), update=next_centres, until=none_moved, **options
    )


def label(number: int, point: Point, ctx: mr.Context) -> Emits:
    yield point, nearest(point, ctx.conf["state"])


labels = mr.Job(mapper=label, reducers=0)


def squared_distance(number: int, point: Point, ctx: mr.Context) -> Emits:
    distances = [math.dist(point, centre) for centre in ctx.conf["state"]]
    yield "sum of squares", min(distances) ** 2


objective = mr.Job(mapper=squared_distance, combiner=total, reducer=total)


def by_point(centre: int, part: tuple[Point, int], reducers: int) -> int:
    return mr.hash_partitioner(repr(part[0]), None, reducers)


two_phase = mr.Pipeline(
    mr.Job(assign, add_points, combiner=add_points, partitioner=by_point, name="spread"),
    mr.Job(reducer=move_centre, name="finish"),
)


def nearest_in_share(number: int, point: Point, ctx: mr.Context) -> Emits:
    share, shares = str(ctx.path).split(" of ")
    centres = ctx.conf["state"]  # a real task would load only its own share
    candidates = []
    for centre in range(int(share), len(centres), int(shares)):
        candidates.append((math.dist(point, centres[centre]), centre))
    if candidates:
        distance, centre = min(candidates)
        yield number, (distance, centre, point)


def nearest_overall(number: int, candidates: Iterable[tuple[float, int, Point]]) -> Emits:
    _, centre, point = min(candidates)
    yield centre, (point, 1)


large_k = mr.Pipeline(
    mr.Job(nearest_in_share, nearest_overall, name="nearest"),
    mr.Job(combiner=add_points, reducer=move_centre, name="average"),
)


def once_per_share(points: Any, shares: int) -> list[mr.InputFormat]:
    """Make the input of `large_k`: all the points, once for each share of the centres."""
    return [mr.records(points, name=f"{share} of {shares}") for share in range(shares)]
