"""C5: how often the chapters use a spelling that the glossary rules out."""

import csv
import sys
from pathlib import Path

with open("fixtures/content/glossary.csv", encoding="utf-8", newline="") as file:
    wrong_spellings = [row["错误写法"] for row in csv.DictReader(file)]
chapters = [path.read_text(encoding="utf-8") for path in Path("fixtures/content/drafts").glob("*.md")]

# Finding no mistake in no text would be no achievement.
if not (wrong_spellings and chapters and all(chapters)):
    sys.exit("the glossary or a chapter is empty, or there is no chapter")

mistakes = sum(chapter.count(spelling) for chapter in chapters for spelling in wrong_spellings)
print(f"RESULT: C5 = {mistakes}处")
