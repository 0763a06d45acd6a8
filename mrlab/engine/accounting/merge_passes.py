"""Hadoop merges many spills in several passes. They change only a counter, so we only count."""

import heapq
from collections.abc import Iterator

from mrlab.engine.accounting.segment_bytes import TRAILER_SIZE


def intermediate_passes(segments: list[tuple[int, int]], factor: int) -> Iterator[tuple[int, int]]:
    """Yield (segments, records) for each pass that Hadoop makes to get down to `factor` segments.

    Each segment is given as (bytes, records). Hadoop merges the smallest first, and in its first
    pass just so many that the last pass is full.

    >>> list(intermediate_passes([(100, 5)] * 4, factor=3))
    [(2, 10)]
    """
    heap = sorted(segments)
    width = (len(heap) - 2) % (factor - 1) + 2
    while len(heap) > factor:
        sizes, records = zip(*(heapq.heappop(heap) for _ in range(width)), strict=True)
        heapq.heappush(heap, (sum(sizes) - TRAILER_SIZE * (width - 1), sum(records)))
        yield width, sum(records)
        width = factor
