"""Proves that a criterion can fail."""
