"""Keeps secrets out of whatever is stored or shown."""
