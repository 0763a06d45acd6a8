"""A second right answer to each problem, by another route than the model solution's.

Each takes `p`, which has the problem's parameters and reads a line into a row.
"""

import heapq
import math
from collections import Counter
from itertools import combinations, pairwise, product

import mrlab as mr


def each(p, emit, file=None):
    """A mapper from a function of the row."""

    def mapper(offset, line, ctx):
        yield from emit(p.row(line, file or ctx.path))

    return mapper


def fold(function):
    def reducer(key, values):
        yield key, function(list(values))

    return reducer


def per_key(mapper, function):
    return mr.Job(mapper, fold(function))


def with_counters(p, emit, finish, file=None):
    """A Counter for each key, which a combiner can merge."""

    def merged(counters):
        result = Counter()
        for counter in counters:
            result.update(counter)
        return result

    return mr.Job(each(p, emit, file), fold(lambda cs: finish(merged(cs))), combiner=fold(merged))


def then(job, mapper=None, reducer=None, **options):
    return mr.Pipeline(job, mr.Job(mapper, reducer, **options))


def cached(p, ctx, name):
    return [p.row(line, name) for line in ctx.cache[name].read_text().splitlines()]


def counted_once(mapper):
    unique = mr.Job(mapper, lambda key, _: [(key[0], 1)])
    return then(unique, reducer=mr.sum_reducer, combiner=mr.sum_reducer)


def secondary(mapper, reducer, **options):
    def by_first(key, value, n):
        return mr.hash_code(key[0]) % n

    return mr.Job(mapper, reducer, group_key=lambda key: key[0], partitioner=by_first, **options)


def warm_days(p):
    return per_key(each(p, lambda r: [(r.city, None)] * (r.degrees > p.limit)), len)


def takings(p):
    return per_key(each(p, lambda r: [(r.city, r.price)] * r.count * (r.item != p.free)), sum)


def readers(p):
    return counted_once(each(p, lambda r: [((r.page, r.user), 1)] * (r.seconds >= p.least)))


def first_counters(p):
    words = [w for n in range(p.lines) for w in (p.word, n % p.kinds, p.word)]
    names = "Map input records", "Map output records", "Reduce input groups"
    return dict(zip(names, (len(words) / 3, len(words), len(set(words))), strict=True))


def alarms(p):
    loud = mr.Job(each(p, lambda r: [(r.hour, r.sensor)] * (r.level >= p.limit)), reducers=0)
    return then(loud, mr.inverse_mapper, reducers=0)


def busy_hours(p):
    return counted_once(each(p, lambda r: [((r.sensor, r.hour), 1)] * (r.level > p.limit)))


def who_reads_what(p):
    starts = range(0, 100 * (p.width + 1), p.width + 1)
    return {
        "lines of the first split": sum(start <= p.size for start in starts),
        "offset of the second split's first line": min(s for s in starts if s > p.size),
        "offset of the third split's first line": min(s for s in starts if s > 2 * p.size),
    }


def lose_lines(p):
    return mr.Schedule(splits=[b - a for a, b in pairwise([0, *p.lost, 19])], reducers=2)


def extremes(p):
    ends = fold(lambda lists: [min(map(min, lists)), max(map(max, lists))])
    return mr.Job(each(p, lambda r: [(r.city, [r.degrees])] * (r.day >= p.first)), ends, ends)


def popular(p):
    add = mr.Job(each(p, lambda r: [(r.item, r.count)]), mr.sum_reducer, mr.sum_reducer)
    return then(add, lambda item, total: [(item, total)] * (total >= p.least), reducers=0)


def largest_bills(p):
    def keep(key, amounts):
        return [(key, amount) for amount in heapq.nlargest(p.n, amounts)]

    last = fold(lambda amounts: heapq.nlargest(p.n, amounts))
    return mr.Job(each(p, lambda r: [("largest", r.amount)]), last, keep, reducers=1)


def combiner_counters(p):
    files = [[n % p.kinds for n in range(p.lines)] + [-1 - f] for f in range(p.files)]
    return {
        "Combine input records": sum(map(len, files)),
        "Reduce input records": sum(len(set(words)) for words in files),
        "Reduce output records": len(set().union(*files)),
    }


def word_lengths(p):
    def emit(r):
        return [(word[0], Counter({len(word): 1})) for word in r.words.split()]

    return with_counters(p, emit, lambda c: sum(c.elements()) / c.total())


def unit_price(p):
    def emit(r):
        return [(r.item, Counter(a=r.price * r.count, n=r.count))] * (r.count <= p.most)

    return with_counters(p, emit, lambda c: c["a"] / c["n"])


def spread(p):
    def emit(r):
        return [(r.item, Counter(n=1, x=r.grams, y=r.grams**2))] * (r.batch != p.spoilt)

    return with_counters(p, emit, lambda c: c["y"] / c["n"] - (c["x"] / c["n"]) ** 2)


def flood(p):
    return mr.Schedule(splits=[p.before, 1, 1000], combiner_passes=2)


def letter_files(p):
    ranges = mr.TotalOrderPartitioner(list("bcdefghijklmnopqrstuvwxyz"))
    return mr.Job(mr.token_count_mapper, fold(len), partitioner=ranges, reducers=26)


def price_bands(p):
    ranges = mr.TotalOrderPartitioner([p.low, p.high])
    mapper = each(p, lambda r: [(r.price, r.count)])
    return mr.Job(mapper, mr.sum_reducer, mr.sum_reducer, partitioner=ranges, reducers=3)


def dear_items(p):
    mapper = each(p, lambda r: [(r.item, r.count)] * (r.price > p.dear))
    parts = mr.Job(mapper, mr.sum_reducer, partitioner=lambda item, count, n: count % n)
    return then(parts, reducer=mr.sum_reducer)


def hot_page(p):
    by_user = mr.Job(
        each(p, lambda r: [(r.user, r.page)] * (r.hour != p.closed)),
        lambda user, pages: [(page, 1) for page in set(pages)],
    )
    return then(by_user, reducer=mr.sum_reducer, combiner=mr.sum_reducer)


def leaderboard(p):
    return mr.Job(
        each(p, lambda r: [((-r.score, r.player), r.level)] * (r.level != p.tutorial)),
        lambda key, levels: [((-key[0], key[1]), level) for level in levels],
        partitioner=lambda key, level, n: (119 + key[0]) * n // 120,
    )


def latest_level(p):
    mapper = each(p, lambda r: [((r.sensor, -r.minute), r.level)] * (r.level != p.faulty))
    return secondary(mapper, lambda key, levels: [(key[0], next(levels))])


def longest_silence(p):
    return secondary(
        each(p, lambda r: [((r.sensor, -r.minute), r.minute)] * (r.level > p.noise)),
        lambda key, minutes: [(key[0], max([0, *(a - b for a, b in pairwise(minutes))]))],
    )


def count_the_bytes(p):
    size = p.pairs * (mr.size_of("k" * p.letters) + mr.size_of((1, 0.5)))
    return {"Map output bytes": size, "Reduce shuffle bytes": size + 2 * p.pairs + 6 * p.reducers}


def index(p):
    def mapper(offset, line, ctx):
        return [(word, {ctx.path[-1]}) for word in line.split()]

    return per_key(mapper, lambda sets: sorted(set().union(*sets)))


def neighbours(p):
    def emit(r):
        return [(word, Counter([after])) for word, after in pairwise(r.words.split())]

    def unfold(word, stripe):
        return [((word, after), count) for after, count in stripe.items()]

    return then(with_counters(p, emit, dict), unfold, reducers=0)


def anagrams(p):
    words = per_key(each(p, lambda r: [(r.word, 1)] * (r.seconds <= p.limit)), len)
    families = then(words, lambda word, _: [(str(sorted(word)), word)], fold(sorted))
    return then(families, lambda _, family: [(family[0], len(family))], reducers=0)


def staff_join(p):
    def emit(r):
        return [((r.place, "city"), r.city) if "city" in vars(r) else ((r.place, "e"), r.employee)]

    def join(key, values):
        city = None
        for value in values:
            if isinstance(value, str):
                city = value
            elif city:
                yield value, city

    return secondary(each(p, emit), join)


def in_cents(p):
    def mapper(offset, line, ctx):
        paid, rates = p.row(line, "payments"), cached(p, ctx, "rates")
        return [(paid.city, paid.amount * r.cents + p.fee) for r in rates if r.coin == paid.coin]

    return mr.Job(mapper, reducers=0)


def by_customer(p):
    return each(p, lambda r: [(r.customer, r.city if "city" in vars(r) else r.amount)])


def cities_and_amounts(values):
    values = list(values)
    return [v for v in values if isinstance(v, str)], [v for v in values if isinstance(v, int)]


def small_customers(p):
    def reducer(customer, values):
        cities, amounts = cities_and_amounts(values)
        return [(customer, city) for city in cities if max([0, *amounts]) < p.large]

    return mr.Job(by_customer(p), reducer)


def city_sales(p):
    def reducer(customer, values):
        return [(city, min(x, p.cap)) for city, x in product(*cities_and_amounts(values))]

    return then(mr.Job(by_customer(p), reducer), None, mr.sum_reducer, combiner=mr.sum_reducer)


class FirstTen(mr.Reducer):
    def setup(self):
        self.left = 10

    def reduce(self, key, values):
        self.left -= 1
        return [(key[1], -key[0])] * (self.left >= 0)


def top_pages(p):
    mapper = each(p, lambda r: [(r.title, r.requests)] * (r.project == "en"))
    add = mr.Job(mapper, mr.sum_reducer, mr.sum_reducer)
    return then(add, lambda title, total: [((-total, title), None)], FirstTen, reducers=1)


class English(mr.TextInput):
    def read(self, source):
        return ((at, line) for at, line in source.lines() if line.startswith("en "))


def top_pages_by_format(p):
    return English, top_pages(p)


def loyalty(p):
    days = counted_once(each(p, lambda r: [((r.user, r.day), 1)] * (r.seconds >= p.least)))
    return then(days, mr.inverse_mapper, fold(len))


def best_seller(p):
    def emit(r):
        return [(r.city, Counter({r.item: r.count}))] * (r.item != p.withdrawn)

    return with_counters(p, emit, lambda sold: max(sorted(sold), key=sold.get))


def k_means_round(p):
    class Sums(mr.Mapper):
        def setup(self):
            self.centres, self.sums = cached(p, self.ctx, "centres"), {}

        def map(self, offset, line):
            r = p.row(line, "points")
            c = min(self.centres, key=lambda c: ((r.x - c.x) ** 2 + (r.y - c.y) ** 2, c.centre))
            x, y, n = self.sums.get((c.centre, c.x, c.y), (0.0, 0.0, 0))
            self.sums[c.centre, c.x, c.y] = x + r.x, y + r.y, n + 1

        def cleanup(self):
            yield from self.sums.items()

    def move(old, parts, ctx):
        x, y, n = map(sum, zip(*parts, strict=True))
        if (x / n, y / n) != old[1:]:
            ctx.count("Centres", "moved")
        yield old[0], [x / n, y / n]

    return mr.Job(Sums, move)


def movie_round(p):
    def unit(numbers):
        vector = [float(x) for x in numbers]
        return tuple(x / math.hypot(*vector) for x in vector)

    def mapper(offset, line, ctx):
        vector = unit(p.row(line, "movies").ratings.split(","))
        centres = {c.centre: unit(c.ratings.split(",")) for c in cached(p, ctx, "centres")}
        yield min(centres, key=lambda n: math.dist(centres[n], vector)), vector

    add = fold(lambda vectors: tuple(map(math.fsum, zip(*vectors, strict=True))))
    return then(mr.Job(mapper, add, add), lambda centre, sums: [(centre, unit(sums))], reducers=0)


def canopies(p):
    def reducer(key, movies):
        everyone = {movie: set(users.split(",")) for movie, users in sorted(movies)}
        left = dict(everyone)
        while left:
            centre = left[movie := min(left)]
            left = {other: users for other, users in left.items() if len(users & centre) < 2}
            yield movie, sum(not centre.isdisjoint(users) for users in everyone.values())

    return mr.Job(each(p, lambda r: [(None, (r.movie, r.users))]), reducer)


def farthest_home(p):
    def mapper(offset, line, ctx):
        h, depots = p.row(line, "homes"), sorted(cached(p, ctx, "depots"), key=lambda d: d.depot)
        trips = [(d.depot, abs(h.x - d.x) + p.slow * abs(h.y - d.y)) for d in depots]
        yield min(trips, key=lambda trip: trip[1])

    return mr.Job(mapper, fold(max), fold(max))


def pen_pals(p):
    def emit(r):
        return [(r.sender, (r.receiver, 1)), (r.receiver, (r.sender, 0))] * (r.words >= p.least)

    def reducer(person, contacts):
        contacts = set(contacts)
        return [(person, o) for o, sent in contacts if sent and person < o and (o, 0) in contacts]

    return mr.Job(each(p, emit), reducer)


def one_stop(p):
    def emit(r):
        return [(r.end, {(0, r.start): r.price}), (r.start, {(1, r.end): r.price})]

    def cheapest(tables):
        return {leg: min(t[leg] for t in tables if leg in t) for leg in set().union(*tables)}

    def connect(stop, legs):
        for ((way, start), first), ((other, end), second) in product(legs.items(), repeat=2):
            if way < other and len({start, stop, end}) == 3:
                yield (start, end), first + second + p.tax

    legs = mr.Job(each(p, emit), fold(cheapest), fold(cheapest))
    return then(legs, connect, fold(min), combiner=fold(min))


def also_liked(p):
    def both_ways(couple, count):
        return [(a, (-count, b)) for a, b in (couple, couple[::-1])]

    couples = mr.Job(
        each(p, lambda r: [(r.user, r.item)] * (r.score >= p.good)),
        lambda user, items: [(couple, 1) for couple in combinations(sorted(set(items)), 2)],
    )
    winner = fold(lambda others: (min(others)[1], -min(others)[0]))
    return then(then(couples, reducer=mr.sum_reducer), both_ways, winner)


def blocks_and_waves(p):
    starts = range(0, p.size, 100)
    tasks = sum(p.size - start > 10 for start in starts)
    waves = len(range(0, tasks, 2 * p.nodes))
    return {"replicas stored": p.copies * len(starts), "map tasks": tasks, "waves": waves}


def after_a_death(p):
    begun = len(range(0, p.death, 10))
    return {
        "second at which the master gives the node up": max(range(0, p.death + 1, 4)) + 20.0,
        "Killed map tasks": begun,
        "Launched map tasks": begun + 3 * p.rounds,
    }


def burn_tickets(p):
    return [f"fail map {task}" for task, count in enumerate(p.failures) for _ in range(count)]


def receipts(p):
    large = each(p, lambda r: [((r.shop, r.receipt), None)] * (r.amount >= p.least))
    return mr.Pipeline(mr.Job(large, lambda key, _: [(key[0], 1)]), mr.Job(reducer=mr.sum_reducer))


def read_the_plan(p):
    rows = [(day, shop) for day in range(p.first, p.days + 1) for shop in range(p.shops)]
    odd = [shop for _, shop in rows if shop % 2]
    return {
        "jobs": len(["GROUP BY", "ORDER BY"]),
        "map tasks": len({day for day, _ in rows}),
        "Map input records": len(rows),
        "Reduce input records": len(odd),
        "Reduce output records": len(set(odd)),
    }


def busy_pages(p):
    return f"""select * from (select page, sum(if(hour < {p.first}, 0, views)) n from visits
        where project in ('en') group by page) totals where not n < {p.least};"""


def large_orders(p):
    return f"""SELECT name, coalesce(n, 0) FROM (
            SELECT id, count(*) n FROM orders WHERE amount >= {p.least} GROUP BY id
        ) o RIGHT JOIN customers c ON c.id = o.id"""


def best_towns(p):
    return f"""g = group sales by $0;
        t = foreach g generate group, SUM(sales.amount) - {p.fee} * COUNT(sales);
        o = order t by $1 desc, $0 asc parallel 2; l = limit o {p.places}; dump l;"""


def traffic(p):
    return f"""f = FILTER trips BY people >= {p.least};
        a = FOREACH f GENERATE origin AS town, 1 AS away, 0 AS home;
        b = FOREACH f GENERATE goal, 0, 1; u = UNION a, b; g = GROUP u BY town;
        t = FOREACH g GENERATE group, SUM(u.away), SUM(u.home); DUMP t;"""


def be_the_engine(p):
    files = [list(map(int, line.split())) for line in (p.first, p.second)]
    numbers = files[0] + files[1]
    parts = [[(n, numbers.count(n)) for n in range(r, 12, 3) if n in numbers] for r in range(3)]
    return {
        "part 0": parts[0],
        "part 2": parts[2],
        "Combine input records": len(numbers),
        "Reduce input records": sum(len(set(file)) for file in files),
        "Reduce input groups": sum(map(len, parts)),
    }


def order_of_values(p):
    values = {0: [], 1: []}
    for line in p.first, p.second:
        numbers = list(map(int, line.split()))
        first = {n % 2: n for n in reversed(numbers)}
        for key, last in {n % 2: n for n in numbers}.items():
            values[key].append(last - first[key])
    return {f"values of key {key}": found for key, found in values.items()}


def most_sold(p):
    return with_counters(
        p,
        lambda r: [(r.shop, Counter([r.item]))] * (r.price >= p.least),
        lambda items: max(items.values()),
    )


def load_forecast(p):
    def emit(row):
        return [((mr.hash_code(w) & 0x7FFFFFFF) % p.reducers, {w: 1}) for w in row.words.split()]

    return with_counters(p, emit, lambda words: (words.total(), len(words)))


def word_and_document_keys(p):
    return each(p, lambda r: [((word, r.document), 1) for word in r.words.split()], "lines")


def document_frequency(p):
    counts = counted_once(word_and_document_keys(p))
    return then(counts, lambda word, df: [(word, df)] * (word != p.ignored), reducers=0)


def number_of_documents(p, lines):
    names = each(p, lambda r: [(r.document, None)], "lines")
    return len(per_key(names, len).run(lines).output)


def smoothed_idf(p):
    def driver(lines):
        n = number_of_documents(p, lines) + p.extra
        frequencies = counted_once(word_and_document_keys(p)).run(lines).output
        return {word: math.log(n / df) for word, df in frequencies}

    return driver


def query_scores(p):
    """The idf is the side data here, and each document meets in one reduce call."""

    def driver(lines):
        n, query = number_of_documents(p, lines), p.query.split()
        frequencies = counted_once(word_and_document_keys(p)).run(lines).output
        idf = {word: math.log(n / df) for word, df in frequencies if word in query}

        def score(document, values):
            words = " ".join(values).split()
            if found := sorted(word for word in words if word in idf):
                yield document, sum(idf[word] for word in found) / len(words)

        return mr.Job(each(p, lambda r: [(r.document, r.words)], "lines"), score).run(lines)

    return driver


def shared_shingles(p):
    def runs(r):
        words = r.text.split()
        shifted = zip(*(words[n:] for n in range(p.size)), strict=False)
        return [(run, 1) for run in dict.fromkeys(shifted)]

    counts = mr.Job(each(p, runs), fold(sum), combiner=fold(sum))
    return then(counts, lambda shingle, count: [(shingle, count)] * (count > 1), reducers=0)


def listener_signatures(p):
    def hashes(song):
        return (p.a * song + 1) % 1009, (p.b * song + 2) % 1009

    def best_songs(user, songs):
        songs = list(songs)
        return [(user, min(songs, key=lambda song: hashes(song)[n])) for n in (0, 1)]

    def signature(songs):
        return tuple(map(min, zip(*map(hashes, songs), strict=True)))

    return mr.Job(each(p, lambda r: [(r.user, r.song)]), fold(signature), combiner=best_songs)


def candidate_pairs(p):
    def with_bands(r):
        hashes = r.signature.split()
        bands = tuple(zip(range(3), hashes[::2], hashes[1::2], strict=True))
        return [(band, (r.number, bands)) for band in bands]

    def in_first_shared_band(band, texts):
        for (i, ours), (j, theirs) in combinations(sorted(texts), 2):
            shared = set(ours) & set(theirs)
            if band == min(shared):
                yield (i, j), len(shared)

    return mr.Job(each(p, with_bands), in_first_shared_band)


def lsh_counters(p):
    sent = list(product(range(p.kinds), range(0, 60, p.rows), range(p.copies)))
    met = [(a, b) for a, b in combinations(sent, 2) if a[:2] == b[:2]]
    return {
        "pairs that to_buckets emits": len(sent),
        "buckets": len({each[:2] for each in sent}),
        "comparisons": len(met),
        "pairs in the final output": len({(a[0], a[2], b[2]) for a, b in met}),
    }


def fare_gap(p):
    def ends(city, fares):
        fares = sorted(fares)
        return [(city, fares[0]), (city, fares[-1])]

    fares = each(p, lambda r: [(r.city, r.fare)] * (r.minutes >= p.least))
    return mr.Job(fares, fold(lambda fs: max(fs) - min(fs)), combiner=ends)


def good_customers(p):
    def if_large(key, amounts):
        return [(key[0], None)] * (sum(amounts) >= p.least)

    amounts = each(p, lambda r: [((r.city, r.customer), r.amount)])
    return then(mr.Job(amounts, if_large, combiner=fold(sum)), reducer=fold(len))


def shuffled_values(p):
    pairs = [(file, n % p.keys) for file in range(p.files) for n in range(p.lines)]
    return {
        "values shuffled by the job like reduceByKey": len(set(pairs)),
        "values shuffled by the job like groupByKey": len(pairs),
        "lines read by both jobs together": len(pairs + pairs),
    }
