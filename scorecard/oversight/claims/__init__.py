"""Holds what reports claim against the evidence."""
