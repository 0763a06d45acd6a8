"""The commit: a job's output folder appears whole, or not at all."""
