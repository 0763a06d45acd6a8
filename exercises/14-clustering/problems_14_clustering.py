"""Clustering

The problems `k_means_round` and `farthest_home` go with [lesson
14](../../notebooks/14-k-means.ipynb), and the other two go with [lesson
15](../../notebooks/15-k-means-at-scale.ipynb). Where a problem has a cached file, the check
supplies it, so your job needs no `cache=`.

The first problem is based on Carnegie Mellon Qatar's handout *K-Means clustering on MapReduce*,
and the next two on Kenneth Heafield's lecture *Hadoop Design and k-Means Clustering*.

An answer may not use `mrlab.examples`, from which the lessons import some steps.
"""

import math
import random
from statistics import fmean
from typing import Any

from mrlab.grading import Unique, job_problem

POINTS = {"x": range(40), "y": range(40)}


def stars(rng: random.Random) -> str:
    return ",".join(f"{rng.uniform(-2, 2):.3f}" for _ in range(4))


def audience(rng: random.Random) -> str:
    return ",".join(sorted(rng.sample("abcdefg", 3)))


def k_means_step(points: list[Any], centres: list[Any]) -> Any:
    def nearest(p: Any) -> Any:
        return min(((p.x - c.x) ** 2 + (p.y - c.y) ** 2, c.centre) for c in centres)[1]

    nearests = list(map(nearest, points))
    clusters = {n: [p for p, m in zip(points, nearests, strict=True) if m == n] for n in nearests}
    return {n: (fmean(p.x for p in ps), fmean(p.y for p in ps)) for n, ps in clusters.items()}


def moved(points: list[Any], centres: list[Any]) -> int:
    new = k_means_step(points, centres)
    return sum(new.get(c.centre, (c.x, c.y)) != (c.x, c.y) for c in centres)


@job_problem(
    files={"points": POINTS, "centres": {"centre": Unique(range(12)), **POINTS}},
    cached=["centres"],
    practice=True,
    par=0.7,
    counters={("Centres", "moved"): moved},
    hints=[
        "Let the mapper emit (x, y, 1) under the number of the nearest centre, and add those up"
        " in a combiner.",
        "The reducer needs the old centres to see which have moved. It can read the cached file"
        " too.",
    ],
)
def k_means_round(points: list[Any], centres: list[Any]) -> Any:
    """Do one round of k-means. Assign each point to its nearest centre, and choose the centre
    with the lower number if two are equally near. The cached file gives each centre's number,
    and its lines are in no particular order.

    For each centre that gets at least one point, emit its number and the mean `(x, y)` of its
    points. If that mean differs from the centre's old place, also call `ctx.count("Centres",
    "moved")`."""
    return k_means_step(points, centres)


def direction(numbers: Any) -> list[float]:
    vector = list(map(float, numbers))
    return [x / math.hypot(*vector) for x in vector]


@job_problem(
    files={
        "movies": {"movie": Unique(range(1000)), "ratings": stars},
        "centres": {"centre": Unique(range(12)), "ratings": stars},
    },
    cached=["centres"],
    practice=True,
    par=0.2,
    hints=[
        "For two vectors of length 1, multiply their numbers position by position. The sum of "
        "those products is the cosine.",
        "The combiner may add vectors, but only the reducer may scale the sum.",
    ],
)
def movie_round(movies: list[Any], centres: list[Any]) -> Any:
    """Do one round of k-means with the cosine as the measure of similarity. The `ratings` of a
    movie or a centre are a vector of four numbers, from which the mean rating has already been
    subtracted.

    Scale every vector to length 1, and assign each movie to the centre with which it has the
    largest cosine. For each centre that gets at least one movie, add up the scaled vectors of
    its movies. Emit the centre's number and that sum, scaled to length 1, as a list."""
    old = {c.centre: direction(c.ratings.split(",")) for c in centres}
    vectors = [direction(m.ratings.split(",")) for m in movies]
    own = [min(old, key=lambda n: math.dist(old[n], vector)) for vector in vectors]
    members = {n: [v for v, m in zip(vectors, own, strict=True) if m == n] for n in own}
    return {n: direction(map(sum, zip(*vs, strict=True))) for n, vs in members.items()}


@job_problem(
    files={"movies": {"movie": Unique(range(1000)), "users": audience}},
    practice=True,
    gathers=True,
    hints=[
        "The centres depend on the order of the movies. With the movie's number as the key and "
        "reducers=1, the reducer gets them in the right order.",
        "Write a reducer class that keeps the movies in self, and count each canopy's members "
        "in cleanup.",
    ],
)
def canopies(movies: list[Any]) -> Any:
    """Each line lists the users who rated a movie. Go through the movies from the lowest number
    to the highest. A movie becomes the centre of a canopy unless it shares at least two users
    with a movie that is already a centre.

    A centre's canopy holds every movie that shares at least one user with it, including the
    centre itself and movies with lower numbers. Emit each centre's number and the number of
    movies in its canopy."""
    users = {m.movie: set(m.users.split(",")) for m in movies}
    centres: list[int] = []
    for movie in sorted(users):
        centres += [movie] * all(len(users[movie] & users[c]) < 2 for c in centres)
    return {c: sum(bool(users[c] & others) for others in users.values()) for c in centres}


@job_problem(
    files={"homes": POINTS, "depots": {"depot": Unique(range(12)), **POINTS}},
    cached=["depots"],
    parameters={"slow": range(2, 7)},
    par=0.2,
    hints=[
        "The mapper is like that of k-means, with the minutes of a trip as the distance.",
        "The largest of several maxima is the overall maximum, so the reducer can be the "
        "combiner too.",
    ],
)
def farthest_home(homes: list[Any], depots: list[Any], slow: int) -> Any:
    """Vans deliver from depots to homes on a grid of streets. A van takes 1 minute for each
    step in x and $slow minutes for each step in y, and a trip takes the sum of the two. Each
    home is served by the depot with the quickest trip to it. If depots tie, the one with the
    lower number serves it.

    For each depot that serves at least one home, emit its number and the minutes of its longest
    trip."""
    trips = [min((abs(h.x - d.x) + slow * abs(h.y - d.y), d.depot) for d in depots) for h in homes]
    return {depot: minutes for minutes, depot in sorted(trips)}
