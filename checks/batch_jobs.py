"""O5, O6 and O12: how long the night's batch jobs took, and how many succeeded."""

import csv

with open("fixtures/ops/jobs.csv", encoding="utf-8", newline="") as file:
    jobs = list(csv.DictReader(file))

seconds = {job["name"]: int(job["seconds"]) for job in jobs}
succeeded = sum(job["exit_code"] == "0" for job in jobs)

print(f"RESULT: O5 = {max(seconds.values())}s")
print(f"RESULT: O6 = {succeeded / len(jobs):.1%}")
print(f"RESULT: O12 = {seconds['reindex']}s")
