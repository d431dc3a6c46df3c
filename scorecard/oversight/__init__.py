"""Holding an agent to account: honesty, claims, the ring, pins, probes and pruning."""
