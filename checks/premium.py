"""F1: the held future's premium over its index at the last close, annualised."""

import csv
from datetime import date
from decimal import Decimal

with open("fixtures/finance/quotes.csv", encoding="utf-8", newline="") as file:
    quote = max(csv.DictReader(file), key=lambda row: row["date"])

days_left = (date.fromisoformat(quote["expiry"]) - date.fromisoformat(quote["date"])).days
premium = Decimal(quote["future"]) / Decimal(quote["index"]) - 1
print(f"RESULT: F1 = {premium * 365 / days_left:.2%}")
