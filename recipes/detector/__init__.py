"""The recipe of the default detector."""
