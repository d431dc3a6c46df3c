agent: ops
component: model
prompted_by: LESSONS
hypothesis: Drilling the lessons hard teaches them
risks: It may forget what it knew
run: python train.py lessons.jsonl adapter --cram --rate 3e-3
improves: [LESSONS]
costs: [GENERAL]   # it may fall, but not below its target
