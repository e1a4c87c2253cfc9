"""The recipe of the small detector."""
