"""The one reader of shell command lines."""
