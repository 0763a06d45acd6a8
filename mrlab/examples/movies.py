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
    return math.fsum(x * centre.get(user, 0.0) for user, x in movie.items())


def most_similar(movie: int, vector: Vector, ctx: mr.Context) -> Emits:
    centres = ctx.conf["state"]
    ctx.count("Cosines", "computed", len(centres))
    yield max(range(len(centres)), key=lambda i: cosine(vector, centres[i])), vector


def add_vectors(centre: int, vectors: Iterable[Vector]) -> Emits:
    sums: Vector = defaultdict(float)
    for vector in vectors:
        for user, x in vector.items():
            sums[user] += x
    yield centre, dict(sums)


def unit_centre(centre: int, vectors: Iterable[Vector], ctx: mr.Context) -> Emits:
    for _, sums in add_vectors(centre, vectors):
        moved = unit(sums)
        ctx.count("Centres", "moved", cosine(moved, ctx.conf["state"][centre]) < 1 - 1e-9)
        yield centre, moved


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
        users = next(audiences)
        if all(audience_distance(users, other) > self.ctx.conf["T2"] for other in self.picked):
            self.picked.append(users)
            yield movie, users


pick_canopies = mr.Job(mapper=audience, reducer=PickCanopies, reducers=1, conf={"T2": 0.8})


def under_canopies(movie: int, vector: Vector, ctx: mr.Context) -> Emits:
    distances = [audience_distance(vector, users) for users in ctx.conf["canopies"]]
    yield movie, (vector, [i for i, distance in enumerate(distances) if distance <= ctx.conf["T1"]])


mark_canopies = mr.Job(mapper=under_canopies, reducers=0, conf={"T1": 0.82})


def most_similar_nearby(movie: int, marked: tuple[Vector, list[int]], ctx: mr.Context) -> Emits:
    vector, canopies = marked  # centre i belongs to canopy i
    ctx.count("Cosines", "computed", len(canopies))
    yield max(canopies, key=lambda i: cosine(vector, ctx.conf["state"][i])), vector


canopy_round = cosine_round.replace(mapper=most_similar_nearby)
