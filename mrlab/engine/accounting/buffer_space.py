"""Works out when the sort buffer is full, by the arithmetic of Hadoop's ring of bytes."""

import struct

from mrlab import config
from mrlab.config import Config
from mrlab.errors import JobError

INDEX_ENTRY = 16  # beside each record: its partition, and where its key and value are


class BufferSpace:
    def __init__(self, conf: Config) -> None:
        megabytes = conf.get_int(config.SORT_MB, least=1)
        percent = conf.get_float(config.SPILL_PERCENT)
        if megabytes > 2047:
            raise JobError(f"{config.SORT_MB} must be at most 2047, not {megabytes}.")
        if not 0 < percent <= 1:
            raise JobError(f"{config.SPILL_PERCENT} must be above 0 and at most 1, not {percent}.")
        self.capacity = megabytes * 2**20
        self.limit = int(_float32(self.capacity * _float32(percent)))
        self.used = INDEX_ENTRY
        self.position = 0  # where the next record's bytes go
        self.records = self.bytes = 0  # of the whole task

    @property
    def full(self) -> bool:
        return self.used >= self.limit

    def holds(self, records: int, size: int) -> bool:
        """Say whether so many records fit with no spill, and without reaching the ring's end."""
        used = self.used + size + INDEX_ENTRY * records
        return used < self.limit and self.position + size <= self.capacity

    def add(self, records: int, size: int) -> None:
        self.position += size
        if self.position > self.capacity:
            self.position %= self.capacity
        self.used += size + INDEX_ENTRY * records
        self.records += records
        self.bytes += size

    def add_record(self, key_size: int, size: int) -> None:
        if self.position + key_size > self.capacity:  # a key is compared in place, in one piece
            self.used += self.capacity - self.position
            self.position = 0
        self.add(1, size)

    def restart(self) -> None:
        """After a spill, go on in the free space, leaving room for index entries before it."""
        free = self.capacity - self.used
        average = self.bytes // max(1, self.records)
        gap = min(free // 2, free // (INDEX_ENTRY + average) * INDEX_ENTRY)
        self.position = (self.position + max(2 * INDEX_ENTRY - 1, gap)) % self.capacity
        self.used = INDEX_ENTRY + self.position % INDEX_ENTRY


def _float32(number: float) -> float:
    return float(struct.unpack("f", struct.pack("f", number))[0])
