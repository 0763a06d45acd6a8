"""Hadoop Streaming: a program in any language as a step, with pairs as lines on its pipes."""
