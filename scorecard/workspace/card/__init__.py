"""An agent's card: its shape, reading it, and writing to it."""
