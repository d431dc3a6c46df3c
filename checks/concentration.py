"""F4: the largest position's share of the total margin."""

import csv
from decimal import Decimal

with open("fixtures/finance/positions.csv", encoding="utf-8", newline="") as file:
    margins = [int(row["lots"]) * Decimal(row["margin_per_lot"]) for row in csv.DictReader(file)]

print(f"RESULT: F4 = {max(margins) / sum(margins):.2%}")
