"""Formats render the result document. They never run or decide."""
