"""Clustering

These go with lessons [14](../../notebooks/14-k-means.ipynb) and
[15](../../notebooks/15-k-means-at-scale.ipynb).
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


def counts_the_moved(run: Any, points: list[Any], centres: list[Any]) -> str | None:
    new = k_means_step(points, centres)
    moved = sum(new.get(c.centre, (c.x, c.y)) != (c.x, c.y) for c in centres)
    counted = run.counters.groups.get("Centres", {}).get("moved", 0)
    return None if counted == moved else "The counter is not the number of centres that moved"


@job_problem(
    files={"points": POINTS, "centres": {"centre": Unique(range(12)), **POINTS}},
    cached=["centres"],
    practice=True,
    par=0.7,
    rule=counts_the_moved,
    hints=["Let (x, y, 1) travel, and add in a combiner.", "The reducer needs the centres too."],
)
def k_means_round(points: list[Any], centres: list[Any]) -> Any:
    """Do one round of k-means: for each centre that is the nearest of some points, emit its number
    and their mean. Ties go to the lower number. Count the centres that move with
    `ctx.count("Centres", "moved")`. The exercise is from Carnegie Mellon Qatar's handout."""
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
        "Between vectors of length 1, the cosine is the sum of the products.",
        "A combiner may add vectors. Only the reducer may scale the sum.",
    ],
)
def movie_round(movies: list[Any], centres: list[Any]) -> Any:
    """Each movie and centre has the centred ratings of four users. Scale them to length 1, and give
    each movie to the centre with the largest cosine. For each centre with movies, emit its number
    and the sum of their scaled vectors, scaled to length 1 again. This exercise and the next follow
    Kenneth Heafield's lecture."""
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
        "The choice depends on the order. With the movie as key, one reducer gets that order.",
        "Keep the movies on the reducer's instance, and count the members in cleanup.",
    ],
)
def canopies(movies: list[Any]) -> Any:
    """Go through the movies by rising number. A movie becomes a canopy's centre unless it shares
    at least two users with an earlier centre (T2). A canopy has every movie that shares at least
    one user with its centre (T1). Emit each centre and its canopy's size."""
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
    hints=["It is the assigning half of k-means, with another distance.", "Maxima combine."],
)
def farthest_home(homes: list[Any], depots: list[Any], slow: int) -> Any:
    """A van takes 1 minute for a step in x, and $slow for a step in y. Each home is served by the
    depot that is quickest to reach it, with ties going to the lower number. For each depot that
    serves a home, emit its longest trip."""
    trips = [min((abs(h.x - d.x) + slow * abs(h.y - d.y), d.depot) for d in depots) for h in homes]
    return {depot: minutes for minutes, depot in sorted(trips)}
