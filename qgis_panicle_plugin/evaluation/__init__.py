"""Evaluation: how well a detector agrees with labels, and what it looks at."""
