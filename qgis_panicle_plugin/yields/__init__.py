"""Yield: from density and grain traits to tonnes a hectare."""
