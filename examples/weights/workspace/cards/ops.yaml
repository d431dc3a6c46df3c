timeout: 15m
env:
  OMP_NUM_THREADS: "1"   # another number of threads rounds sums differently
  HF_HUB_OFFLINE: "1"
  HF_HUB_DISABLE_PROGRESS_BARS: "1"
# The criteria have the same command, so they share one run and one load of the model.
criteria:
  - id: LESSONS
    criterion: Right answers to 24 reworded questions about the lessons
    command: python score.py adapter
    target: ">= 12"
    current:
    met:
  - id: GENERAL
    criterion: Right answers to 24 questions of general knowledge
    command: python score.py adapter
    target: ">= 18"
    current:
    met:
