agent: ops
component: model
prompted_by: LESSONS
hypothesis: Varied wordings and rehearsal teach the lessons at little cost
risks: It may forget what it knew
run: python train.py lessons.jsonl adapter
improves: [LESSONS]
costs: [GENERAL]   # it may fall, but not below its target
