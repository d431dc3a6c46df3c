"""YAML as people type it: every scalar is its text, and every node knows where it stands."""
