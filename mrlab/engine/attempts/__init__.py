"""Attempts put the other folders together around the tasks, and a coordinator has them run."""
