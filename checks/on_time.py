"""C4: the share of published chapters that came out by their planned date."""

import csv
import sys

with open("fixtures/content/schedule.csv", encoding="utf-8", newline="") as file:
    planned = list(csv.DictReader(file))

if not planned:
    sys.exit("fixtures/content/schedule.csv lists no chapter")

published = [row for row in planned if row["实际发布"]]
if not published:
    print("RESULT: C4 = SKIP 尚无已发布章节")
    sys.exit(3)

on_time = sum(row["实际发布"] <= row["计划发布"] for row in published)
print(f"RESULT: C4 = {on_time / len(published):.1%}")
