"""Finds the criteria that earn nothing."""
