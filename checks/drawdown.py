"""F3: the deepest fall of equity from an earlier peak."""

import csv
from decimal import Decimal
from itertools import accumulate

with open("fixtures/finance/equity.csv", encoding="utf-8", newline="") as file:
    equity = [Decimal(row["equity"]) for row in csv.DictReader(file)]

deepest = max(1 - value / peak for value, peak in zip(equity, accumulate(equity, max), strict=True))
print(f"RESULT: F3 = {deepest:.2%}")
