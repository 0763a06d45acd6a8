"""Turns the arguments of `Job.run` into a plan that the engine can run."""
