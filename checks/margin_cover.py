"""F2: how many times the latest equity covers the margin of all open positions."""

import csv
from decimal import Decimal


def read_rows(path: str) -> list[dict[str, str]]:
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


latest = max(read_rows("fixtures/finance/equity.csv"), key=lambda row: row["date"])
margin = sum(int(row["lots"]) * Decimal(row["margin_per_lot"]) for row in read_rows("fixtures/finance/positions.csv"))
print(f"RESULT: F2 = {Decimal(latest['equity']) / margin:.2f}")
