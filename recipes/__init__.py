"""Rebuilds the shipped models. Not part of the plugin."""
