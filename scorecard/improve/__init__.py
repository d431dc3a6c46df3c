"""Getting better without fooling oneself: rounds, the change gate, knobs, signals, lessons and standards."""
