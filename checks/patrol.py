"""The host patrol: six criteria from one snapshot. Ages count from the snapshot, not from today."""

import json
from datetime import datetime, timedelta
from pathlib import Path

host = json.loads(Path("fixtures/ops/host.json").read_text(encoding="utf-8"))
taken_at = datetime.fromisoformat(host["taken_at"])

backup_age = taken_at - datetime.fromisoformat(host["last_backup_at"])
fullest_disk = max(disk["used_gb"] / disk["size_gb"] for disk in host["disks"].values())
certificate_life = datetime.fromisoformat(host["certificate_expires_at"]) - taken_at
memory = host["memory"]

print(f"RESULT: O1 = {backup_age / timedelta(hours=1):.1f}h")
print(f"RESULT: O2 = {fullest_disk:.1%}")
print(f"RESULT: O7 = {certificate_life.days}d")
print(f"RESULT: O8 = {memory['available_mb'] / memory['total_mb']:.1%}")
print(f"RESULT: O9 = {sum(host['queues'].values())}")
print(f"RESULT: O10 = {max(abs(offset) for offset in host['clock_offsets_ms'])}ms")
