"""The one reader of command lines."""
