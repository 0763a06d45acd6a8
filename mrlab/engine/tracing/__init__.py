"""Taps on the engine's streams, which write the trace until its budget is spent."""
