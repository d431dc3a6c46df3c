"""Rewrite the ops data to that of night N: python3 checks/replay_night.py N

This is no check. It lets real runs build a history, one night of fixtures/ops/nights.csv at a time.
The last night is the data that the fleet ships with, so replaying it puts everything back.
"""

import argparse
import csv
import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

OPS = Path("fixtures/ops")
NIGHT_ZERO = datetime(2026, 12, 18, 2, 30, tzinfo=UTC)
REQUESTS = 24
ROUTES = ("/", "/search", "/chapters", "/quotes")

Night = dict[str, int]


def read_nights() -> dict[int, Night]:
    with (OPS / "nights.csv").open(encoding="utf-8", newline="") as file:
        return {int(row["night"]): {key: int(value) for key, value in row.items()} for row in csv.DictReader(file)}


def host_json(night: Night) -> list[str]:
    taken_at = NIGHT_ZERO + timedelta(days=night["night"])
    host = {
        "taken_at": taken_at.isoformat(),
        "last_backup_at": (taken_at - timedelta(hours=night["backup_age_h"])).isoformat(),
        "certificate_expires_at": (taken_at + timedelta(days=night["certificate_days"])).isoformat(),
        "disks": {"system": {"size_gb": 80, "used_gb": 31}, "data": {"size_gb": 500, "used_gb": night["data_gb"]}},
        "memory": {"total_mb": 16000, "available_mb": night["free_mb"]},
        "queues": {"mail": night["mail_queue"], "webhooks": 4},
        "clock_offsets_ms": [2, -night["clock_ms"], 3],
    }
    return json.dumps(host, indent=2).splitlines()


def requests_csv(night: Night) -> list[str]:
    errors = [500] * night["http_500"] + [502] * night["http_502"]
    statuses = [200] * (REQUESTS - len(errors)) + errors
    lines = ["route,status,ms"]
    for index, status in enumerate(statuses):
        # Seven shares no factor with REQUESTS, so this scatters the ranks 1 to REQUESTS over the rows.
        rank = index * 7 % REQUESTS + 1
        lines.append(f"{ROUTES[index % len(ROUTES)]},{status},{night['slowest_ms'] * rank // REQUESTS}")
    return lines


def jobs_csv(night: Night) -> list[str]:
    seconds = {
        "thumbnails": 48,
        "sitemap": 12,
        "digest": 95,
        "rotate-logs": 7,
        "export": night["export_s"],
        "reindex": night["reindex_s"],
    }
    lines = ["name,seconds,exit_code"]
    for index, (name, took) in enumerate(seconds.items()):
        lines.append(f"{name},{took},{int(index < night['failed_jobs'])}")
    return lines


def main() -> None:
    nights = read_nights()
    parser = argparse.ArgumentParser(description="Rewrite the ops data to that of one night.")
    parser.add_argument("night", type=int, choices=nights, metavar="N", help=f"{min(nights)} to {max(nights)}")
    night = nights[parser.parse_args().night]
    for name, render in {"host.json": host_json, "requests.csv": requests_csv, "jobs.csv": jobs_csv}.items():
        (OPS / name).write_text("\n".join(render(night)) + "\n", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
