"""The append-only, hash-chained record of every run, and the only SQL of ours."""
