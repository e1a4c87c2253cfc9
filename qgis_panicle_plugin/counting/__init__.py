"""Counting: from boxes to points, and from points to the density of each plot."""
