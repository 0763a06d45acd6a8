"""Draws a view's model as a still figure, for a notebook's picture, a slide or an exam paper."""
