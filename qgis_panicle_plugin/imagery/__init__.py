"""Imagery: an orthomosaic as 8-bit RGB windows at the scale of a detector."""
