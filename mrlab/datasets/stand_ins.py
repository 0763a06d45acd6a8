"""A stand-in is generated data in the layout of a real data set, for when that cannot be had.

Forum posts and tweets are always generated, since the originals are personal data.
"""

import csv
import gzip
import io
import math
import random
import textwrap
from collections.abc import Callable, Iterable, Iterator
from datetime import date, datetime, timedelta
from itertools import accumulate, product
from pathlib import Path
from typing import Any

from mrlab.datasets.fetch import cache_folder
from mrlab.errors import DataError
from mrlab.formats.files import STAND_IN_FOLDER
from mrlab.resources import write_whole

Files = Iterator[tuple[str, bytes]]

_NULL = r"\N"
_POST_COLUMNS = """id title tagnames author_id body node_type parent_id abs_parent_id added_at score
state_string last_edited_id last_activity_by_id last_activity_at active_revision_id extra
extra_ref_id extra_count marked"""
_POST_KINDS = "question", "answer", "comment"
_TOPICS = ["loops", "lists", "strings", "recursion", "homework", "unit2", "exam", "dictionaries"]

_FRENCH = """de je la pas le à a et que est un les c'est tu en j'ai mdr pour ça trop vraiment
toujours tellement aujourd'hui demain maintenant anniversaire après-midi aujourd’hui école
absolument été déjà"""
_DUTCH = "de ik het een niet en is je op dat van vandaag eigenlijk misschien aangekomen natuurlijk"
_PLACES = ["Gent, Oost-Vlaanderen", "Brugge, West-Vlaanderen", "Antwerpen", "Liège", "Bruxelles"]
_EXTRAS = ["????", "????", "????????", ":)", ";-)", "<3", "#bac", "#weekend", "!!"]

_COMMON = """the of and to a in is that it with as by for not on or but from one all
line side angle point square circle corner edge shape plane space figure solid triangle
north south long short wide narrow equal straight round flat sharp
sees meets turns moves asks draws counts measures finds crosses"""


def stand_in_folder(name: str) -> Path:
    """Write the stand-in for a data set. Runs recognise its folder, and label their views."""
    folder = cache_folder() / STAND_IN_FOLDER
    try:
        (folder / name).mkdir(parents=True, exist_ok=True)
        for file, data in _GENERATORS[name](random.Random(name)):
            target = folder / name / file
            if not target.exists() or target.read_bytes() != data:
                write_whole(target, data)
    except OSError as error:
        raise DataError(f"Cannot write a stand-in: {error}. Set MRLAB_CACHE to a folder.") from None
    return folder


def _lines(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def _invented_words(rng: random.Random, count: int) -> list[str]:
    syllables = [a + b for a, b in product("bdfgklmnprstvz", "aeiou")]
    words = ("".join(rng.choices(syllables, k=rng.randint(2, 4))) for _ in range(2 * count))
    return list(dict.fromkeys(words))[:count]


def _flatland(rng: random.Random) -> Files:
    words = _COMMON.split() + _invented_words(rng, 6000)
    zipf = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))

    def sentence() -> str:
        clauses = (rng.choices(words, cum_weights=zipf, k=rng.randint(4, 11)) for _ in range(2))
        return ", ".join(map(" ".join, clauses)).capitalize() + rng.choice("....?!")

    lines = ["\ufeffThe words of this stand-in are generated. It is not Flatland.", ""]
    while len(lines) < 4200:
        lines += [*textwrap.wrap(" ".join(sentence() for _ in range(rng.randint(2, 9))), 70), ""]
    yield "pg201.txt", _lines([f"{line}\r" for line in lines])


def _milan(rng: random.Random) -> Files:
    rows = []
    for day in (date(2000, 1, 1) + timedelta(n) for n in range(5114)):
        season = math.cos(2 * math.pi * (day.timetuple().tm_yday - 200) / 365)
        high = 18 + 12 * season + rng.gauss(0, 3)
        if rng.random() > 0.016:  # days are missing from the real file too
            rows.append(f"{day:%d%m%Y},{high - rng.uniform(4, 12):.1f},{high:.1f}")
    yield "milano_temps.csv", _lines(rows)


def _kmeans(rng: random.Random) -> Files:
    centres = [(1, 1), (5, 1), (1, 5)] * 100
    yield "points.dat", _lines(f"{rng.gauss(x, 1):.12f} {rng.gauss(y, 1):.12f}" for x, y in centres)


def _movielens(rng: random.Random) -> Files:
    genres = ["Action", "Comedy", "Drama", "Horror", "Romance", "Sci-Fi"]
    genre_of = {movie: rng.choice(genres) for movie in range(1, 601)}
    movies = ["movieId,title,genres"]
    for movie, genre in genre_of.items():
        year = rng.randint(1960, 2018)
        title = f"Stand-in {genre} {movie}"
        title = f"{title} ({year})" if movie % 7 else f'"{title}, The ({year})"'
        movies.append(f"{movie},{title},{genre}")
    ratings = ["userId,movieId,rating,timestamp"]
    popularity = [1 / (10 + movie) for movie in genre_of]
    for user in range(1, 401):
        taste = {genre: rng.gauss(3.5, 0.9) for genre in genres}
        for movie in sorted(set(rng.choices(list(genre_of), popularity, k=rng.randint(30, 200)))):
            rating = min(10, max(1, round(2 * rng.gauss(taste[genre_of[movie]], 0.6)))) / 2
            ratings.append(f"{user},{movie},{rating},{rng.randint(850_000_000, 1_530_000_000)}")
    yield "movies.csv", _lines(movies)
    yield "ratings.csv", _lines(ratings)


def _matrices(rng: random.Random) -> Files:
    for name, size, kind, band in (
        ("olm1000", 1000, "general", (-1, 0, 1, 2)),
        ("LFAT5", 14, "symmetric", (-3, -1, 0)),
    ):
        cells = [(i, i + d) for i in range(1, size + 1) for d in band if 1 <= i + d <= size]
        header = [f"%%MatrixMarket matrix coordinate real {kind}", "% a generated stand-in"]
        entries = [f"{i} {j} {rng.uniform(-9, 9):.4f}" for i, j in cells]
        yield f"{name}.mtx", _lines([*header, f"{size} {size} {len(cells)}", *entries])


def _pagecounts(rng: random.Random) -> Files:
    titles = [f"Stand-in_{word}" for word in _invented_words(rng, 400)] + ["Stand-in_caf%C3%A9"]
    shares = {"de": 0.2, "en": 1.0, "en.d": 0.03, "en.q": 0.03, "fr": 0.15}
    for hour in range(24):
        rows = []
        for (project, share), (rank, title) in product(shares.items(), enumerate(titles, 2)):
            if requests := round(rng.expovariate(1) * share * 300 / rank):
                rows.append(f"{project} {title} {requests} {requests * rng.randint(6000, 60000)}")
        yield f"pagecounts-20160801-{hour:02}0000.gz", gzip.compress(_lines(sorted(rows)), mtime=0)


def _quoted_tsv(rows: list[list[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter="\t", quoting=csv.QUOTE_ALL, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


def _forum(rng: random.Random) -> Files:
    activity = {100_000_000 + 7 * n: rng.paretovariate(0.9) - 1 for n in range(400)}
    users: list[list[Any]] = [["user_ptr_id", "reputation", "gold", "silver", "bronze"]]
    for user, level in activity.items():
        earned = int(min(level, 300) * rng.uniform(20, 150))
        reputation = 1 + earned if level > 0.4 else 1
        users.append([user, reputation, reputation // 2000, reputation // 400, reputation // 90])
    posts: list[list[Any]] = [_POST_COLUMNS.split()]
    weights = [1 + min(level, 40) for level in activity.values()]
    question = 0
    for number, author in enumerate(rng.choices(list(activity), weights, k=2000), 1):
        kind = rng.choices(_POST_KINDS, [3, 5, 2])[0] if question else "question"
        if kind == "question":
            question = number
        posts.append(_post(rng, number, author, kind, question))
    yield "forum_users.tsv", _quoted_tsv(users)
    yield "forum_node.tsv", _quoted_tsv(posts)


def _post(rng: random.Random, number: int, author: int, kind: str, question: int) -> list[Any]:
    topic, asks = rng.choice(_TOPICS), kind == "question"
    text = f'<p>A generated {kind} about "{topic}".</p>'
    paragraphs = [text, "<pre>for x in xs:\n\tprint(x)</pre>"]
    body = "\n".join(paragraphs[: rng.choices([0, 1, 2], [1, 10, 9])[0]])
    moment = datetime(2012, 2, 1) + timedelta(seconds=number * 3000 + rng.randrange(3000))
    time = f"{moment:%Y-%m-%d %H:%M:%S}.{str(rng.randrange(1, 10**6)).rstrip('0')}+00"
    parent = _NULL if asks else question
    state = rng.choices(["", "(closed)", "(accepted)", "(wiki)"], [20, 1, 2, 1])[0]
    title, tags = f"Question on {topic}" if asks else "", f"cs101 {topic}"
    facts = [time, rng.randint(-2, 9), state, _NULL, author, time, number, _NULL, _NULL, 0]
    return [number, title, tags, author, body, kind, parent, parent, *facts, rng.choice("fft")]


def _tweets(rng: random.Random) -> Files:
    for number in range(3):
        yield f"tweets-{number}.txt", _lines(_tweet(rng) for _ in range(2000))


def _tweet(rng: random.Random) -> str:
    if rng.random() < 0.06:
        return f"I'm at Station ({rng.choice(_PLACES)})"
    vocabulary = (_FRENCH if rng.random() < 0.7 else _DUTCH).split()
    weights = [1 / rank for rank in range(2, len(vocabulary) + 2)]
    words = rng.choices(vocabulary, weights, k=rng.randint(3, 12))
    words[0] = rng.choice([words[0].capitalize(), words[0], words[0].upper()])
    words[-1] += rng.choice(["", "", ".", "!", "..."])
    mention = f"@user{rng.randrange(500)}"
    if rng.random() < 0.3:
        words.insert(0, mention)
    return " ".join(words + rng.choices(_EXTRAS, k=rng.randint(0, 2)))


_GENERATORS: dict[str, Callable[[random.Random], Files]] = {
    "flatland": _flatland,
    "milan": _milan,
    "kmeans": _kmeans,
    "movielens": _movielens,
    "matrices": _matrices,
    "pagecounts": _pagecounts,
    "forum": _forum,
    "tweets": _tweets,
}
