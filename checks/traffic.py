"""O3, O4 and O11: server errors and latency among the night's requests."""

import csv
import math

with open("fixtures/ops/requests.csv", encoding="utf-8", newline="") as file:
    requests = list(csv.DictReader(file))

statuses = [int(row["status"]) for row in requests]
latencies = sorted(int(row["ms"]) for row in requests)
p95 = latencies[math.ceil(len(latencies) * 0.95) - 1]

print(f"RESULT: O3 = {sum(status >= 500 for status in statuses)}")
print(f"RESULT: O4 = {p95}ms")
print(f"RESULT: O11 = {statuses.count(502)}")
