"""Reads a report as its agent wrote it."""
