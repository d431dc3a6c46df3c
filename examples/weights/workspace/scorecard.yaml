change:
  repeats: 1      # answers are greedy, so a repeat gives the same number
  observe: 0s     # a real agent waits a day before the review
  protected: [tasks.tsv, chat.py]   # score.py is protected already, as a check's script
