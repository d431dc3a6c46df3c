"""C3: the share of readers who finish a chapter that they opened."""

import csv
import sys
from pathlib import Path

EXPORT = Path("fixtures/content/readership.csv")

if not EXPORT.exists():
    sys.exit(f"{EXPORT}: No such file. Export it from the publishing platform.")

with EXPORT.open(encoding="utf-8", newline="") as file:
    chapters = list(csv.DictReader(file))

opened = sum(int(row["打开人数"]) for row in chapters)
finished = sum(int(row["读完人数"]) for row in chapters)
print(f"RESULT: C3 = {finished / opened:.1%}")
