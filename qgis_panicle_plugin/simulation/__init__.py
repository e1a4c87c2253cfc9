"""Simulated rice with known panicles, for the demo, for training and for tests."""
