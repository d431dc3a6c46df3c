"""Readers of transcripts, and of what other programs print."""
