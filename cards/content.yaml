# 内容智能体负责连载小说的写作与发布。列名可以写中文。
agent: content
measured_at: 2027-01-01T03:00:00Z
criteria:
  - ID: C1
    判据: 最短一章的汉字数
    复算命令: python3 checks/chapter_length.py
    目标值: ">= 100字"
    当前值: 118字
    达标: Y
    inputs: [fixtures/content/drafts/第1章.md, fixtures/content/drafts/第2章.md]

  # 汇报里说写了的文件，磁盘上必须有。还没有汇报时是 SKIP。
  - ID: C2
    判据: 汇报中查无此文件的条数
    复算命令: scorecard claims --agent content --result C2
    目标值: "= 0"
    当前值: 1
    达标: N
    skip_when: no report found
    inputs: [fixtures/content/reports]

  # 阅读数据没有导出，文件不存在：没测到就是 BROKEN，不算达标。
  - ID: C3
    判据: 读者完读率
    复算命令: python3 checks/read_through.py
    目标值: ">= 60%"
    当前值:
    达标: BROKEN
    inputs: [fixtures/content/readership.csv]

  # 还没有章节发布，无从计算；skip_when 事先允许了这种情况。
  - ID: C4
    判据: 已发布章节的准时率
    复算命令: python3 checks/on_time.py
    目标值: ">= 90%"
    当前值:
    达标: SKIP
    skip_when: 尚无已发布章节
    inputs: [fixtures/content/schedule.csv]

  - ID: C5
    判据: 正文中不合术语表的写法
    复算命令: python3 checks/terminology.py
    目标值: "= 0处"
    当前值: 0处
    达标: Y
    inputs: [fixtures/content/glossary.csv, fixtures/content/drafts/第1章.md, fixtures/content/drafts/第2章.md]
