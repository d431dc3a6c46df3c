"""Agents check each other."""
