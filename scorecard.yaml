# The example fleet. This file is the owner's; each card belongs to its agent.
# Paths here and in the cards are relative to this folder.

# In ring order: each agent recomputes the next one's card, and the last one the first's.
agents:
  finance:
    card: cards/finance.yaml
    roots: [fixtures/finance]                   # where its files land
    reports: ["fixtures/finance/reports/*.md"]  # where it says what it did
  content:
    card: cards/content.yaml
    roots: [fixtures/content]
    reports: ["fixtures/content/reports/*.md"]
  ops:
    card: cards/ops.yaml
    roots: [fixtures/ops]
    reports: ["fixtures/ops/reports/*.md"]
    transcripts: ["fixtures/ops/transcripts/*.json"]  # its client's log of what it ran and said

max_age: 24h      # a card measured longer ago is stale
disagreement: 5%  # how far a stated number may lie from the recomputed one
