"""These jobs cluster movies, as sparse unit vectors, by cosine, with and without canopies."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from typing import Any

import mrlab as mr
from mrlab.examples import Emits
from mrlab.examples.means import add_up, divide

Vector = dict[int, float]  # by user; one who has not rated the movie is left out, as 0


rating_table = partial(mr.CsvInput, types={"userId": int, "movieId": int, "rating": float})


def is_whole(row: dict[str, Any], ctx: mr.Context) -> bool:
    whole = None not in (row["userId"], row["movieId"], row["rating"])
    if not whole:
        ctx.count("Skipped", "rows without a user, a movie or a rating")
    return whole


def rating_and_one(offset: int, row: dict[str, Any], ctx: mr.Context) -> Emits:
    if is_whole(row, ctx):
        yield "mean", (float(row["rating"]), 1)


mean_rating = mr.Job(rating_and_one, divide, combiner=add_up, input_format=rating_table)


def centred_rating(offset: int, row: dict[str, Any], ctx: mr.Context) -> Emits:
    if is_whole(row, ctx):
        yield int(row["movieId"]), (int(row["userId"]), float(row["rating"]) - ctx.conf["mean"])


def unit(vector: Vector) -> Vector:
    length = math.hypot(*vector.values()) or 1.0
    return {user: x / length for user, x in sorted(vector.items())}


def movie_vector(movie: int, ratings: Iterable[tuple[int, float]], ctx: mr.Context) -> Emits:
    vector = dict(ratings)
    if len(vector) >= ctx.conf["least ratings"]:
        yield movie, unit(vector)


vectors = mr.Job(
    centred_rating, movie_vector, conf={"least ratings": 50}, input_format=rating_table
)


def cosine(movie: Vector, centre: Vector) -> float:
    products = [x * centre.get(user, 0.0) for user, x in movie.items()]
    return math.fsum(products)


def most_similar(movie: int, vector: Vector, ctx: mr.Context) -> Emits:
    cosines = [cosine(vector, centre) for centre in ctx.conf["state"]]
    ctx.count("Cosines", "computed", len(cosines))
    yield cosines.index(max(cosines)), vector


def add_vectors(centre: int, vectors: Iterable[Vector]) -> Emits:
    sums: Vector = defaultdict(float)
    for vector in vectors:
        for user, x in vector.items():
            sums[user] += x
    yield centre, dict(sums)


def unit_centre(centre: int, vectors: Iterable[Vector], ctx: mr.Context) -> Emits:
    for _, sums in add_vectors(centre, vectors):  # it yields exactly one pair
        new = unit(sums)
        old = ctx.conf["state"][centre]
        ctx.count("Centres", "moved", cosine(new, old) < 1 - 1e-9)
        yield centre, new


cosine_round = mr.Job(most_similar, unit_centre, combiner=add_vectors, name="k-means")


def membership(movie: int, vector: Vector, ctx: mr.Context) -> Emits:
    similarities = [cosine(vector, centre) for centre in ctx.conf["state"]]
    yield similarities.index(max(similarities)), (max(similarities), movie)


def most_typical_first(centre: int, members: Iterable[tuple[float, int]]) -> Emits:
    yield centre, [movie for _, movie in sorted(members, reverse=True)]


members = mr.Job(mapper=membership, reducer=most_typical_first)


def audience_distance(first: Collection[int], second: set[int]) -> float:
    """Return 0 for the same users and 1 for none shared. It is cheap, as it needs no ratings."""
    shared = len(second.intersection(first))
    return 1 - shared / (len(first) + len(second) - shared)


def audience(movie: int, vector: Vector) -> Emits:
    yield movie, set(vector)


class PickCanopies(mr.Reducer):
    """A movie begins a canopy unless it is within T2 of one that has."""

    def setup(self) -> None:
        self.picked: list[set[int]] = []

    def reduce(self, movie: int, audiences: Iterator[set[int]]) -> Emits:
        users = next(audiences)  # a movie has only one value
        for other in self.picked:
            if audience_distance(users, other) <= self.ctx.conf["T2"]:
                return
        self.picked.append(users)
        yield movie, users


pick_canopies = mr.Job(mapper=audience, reducer=PickCanopies, reducers=1, conf={"T2": 0.8})


def under_canopies(movie: int, vector: Vector, ctx: mr.Context) -> Emits:
    own = []
    for number, users in enumerate(ctx.conf["canopies"]):
        if audience_distance(vector, users) <= ctx.conf["T1"]:
            own.append(number)
    yield movie, (vector, own)


mark_canopies = mr.Job(mapper=under_canopies, reducers=0, conf={"T1": 0.82})


def most_similar_nearby(movie: int, marked: tuple[Vector, list[int]], ctx: mr.Context) -> Emits:
    vector, canopies = marked
    centres = ctx.conf["state"]  # centre i belongs to canopy i
    cosines = [cosine(vector, centres[i]) for i in canopies]
    ctx.count("Cosines", "computed", len(cosines))
    best = cosines.index(max(cosines))
    yield canopies[best], vector


canopy_round = cosine_round.replace(mapper=most_similar_nearby)
