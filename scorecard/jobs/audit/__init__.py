"""The nightly job: every card, the ring, the claims, and the cards themselves."""
