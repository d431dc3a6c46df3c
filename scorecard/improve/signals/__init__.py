"""Signals: what the events suggest improving. A signal is no accusation."""
