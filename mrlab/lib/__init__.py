"""Ready-made steps and partitioners, as in Hadoop's library."""
