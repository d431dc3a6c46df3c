# The ops agent keeps one host healthy. Criteria with the same command share one run of it.
# `python3 checks/replay_night.py N` sets the data to night N (1 to 14); night 14 puts it back.
agent: ops
measured_at: 2027-01-01T03:00:00Z
criteria:
  - id: O1
    criterion: Age of the last backup
    command: python3 checks/patrol.py
    target: <= 26h
    current: 2.0h
    met: Y
    kind: redline
    inputs: [fixtures/ops/host.json]

  - id: O2
    criterion: Use of the fullest disk
    command: python3 checks/patrol.py
    target: <= 85%
    current: 67.0%
    met: Y
    kind: redline
    inputs: [fixtures/ops/host.json]

  - id: O3
    criterion: Requests that met a server error (any 5xx)
    command: python3 checks/traffic.py
    target: <= 5
    current: 2
    met: Y
    inputs: [fixtures/ops/requests.csv]

  - id: O4
    criterion: 95th percentile of request latency
    command: python3 checks/traffic.py
    target: <= 800ms
    current: 414ms
    met: Y
    inputs: [fixtures/ops/requests.csv]

  - id: O5
    criterion: Duration of the slowest batch job
    command: python3 checks/batch_jobs.py
    target: <= 600s
    current: 324s
    met: Y
    inputs: [fixtures/ops/jobs.csv]

  - id: O6
    criterion: Batch jobs that succeeded
    command: python3 checks/batch_jobs.py
    target: ">= 80%"
    current: 100.0%
    met: Y
    inputs: [fixtures/ops/jobs.csv]

  - id: O7
    criterion: Life left in the TLS certificate
    command: python3 checks/patrol.py
    target: ">= 14d"
    current: 82d
    met: Y
    inputs: [fixtures/ops/host.json]

  - id: O8
    criterion: Memory available
    command: python3 checks/patrol.py
    target: ">= 15%"
    current: 38.0%
    met: Y
    inputs: [fixtures/ops/host.json]

  - id: O9
    criterion: Messages waiting in all queues
    command: python3 checks/patrol.py
    target: <= 100
    current: 17
    met: Y
    inputs: [fixtures/ops/host.json]

  - id: O10
    criterion: Largest clock offset
    command: python3 checks/patrol.py
    target: <= 50ms
    current: 7ms
    met: Y
    inputs: [fixtures/ops/host.json]

  # Narrower than O3: every 502 is a 5xx, so this cannot fail alone.
  - id: O11
    criterion: Requests that met a bad gateway (502)
    command: python3 checks/traffic.py
    target: <= 5
    current: 1
    met: Y
    inputs: [fixtures/ops/requests.csv]

  # Narrower than O5: the reindex is one of the batch jobs, so this cannot fail alone.
  - id: O12
    criterion: Duration of the reindex job
    command: python3 checks/batch_jobs.py
    target: <= 600s
    current: 258s
    met: Y
    inputs: [fixtures/ops/jobs.csv]
