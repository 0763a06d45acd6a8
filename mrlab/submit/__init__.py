"""From the arguments of `Job.run` to a plan that the engine can run."""
