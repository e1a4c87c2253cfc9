"""Panicle's engine: rice panicle counts and plot yields from drone orthomosaics."""
