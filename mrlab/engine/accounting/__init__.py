"""The arithmetic behind Hadoop's counters. It counts bytes that are never really written."""
