"""The ledger's tables, as the migrations that make them. The format version is their number."""

_VERSION_1 = (
    # `parts` has a digest of what the run added to each table; `hash` covers it and the run before.
    """CREATE TABLE runs (
        id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL, command TEXT NOT NULL, user TEXT NOT NULL,
        parts TEXT NOT NULL, hash TEXT NOT NULL)""",
    "CREATE INDEX runs_by_time ON runs (time)",
    # Criteria's names, definitions and rulers, each stored once as JSON.
    """CREATE TABLE objects (
        run INTEGER NOT NULL, id INTEGER PRIMARY KEY, kind TEXT NOT NULL, digest TEXT NOT NULL, body TEXT NOT NULL,
        UNIQUE (kind, digest))""",
    # Clustered by criterion, so that its history is one range however large the ledger grows.
    """CREATE TABLE results (
        run INTEGER NOT NULL, purpose TEXT NOT NULL, criterion INTEGER NOT NULL, turn INTEGER NOT NULL,
        checker TEXT NOT NULL, definition INTEGER NOT NULL, ruler INTEGER NOT NULL,
        verdict TEXT NOT NULL, rule INTEGER NOT NULL, value TEXT, unit TEXT NOT NULL, ms INTEGER NOT NULL, output BLOB,
        PRIMARY KEY (purpose, criterion, run, turn)) WITHOUT ROWID""",
    # All else that a run records. Nothing is updated: a key's latest entry is its state.
    """CREATE TABLE entries (
        run INTEGER NOT NULL, id INTEGER PRIMARY KEY, kind TEXT NOT NULL, key TEXT NOT NULL, body TEXT NOT NULL)""",
    "CREATE INDEX entries_by_key ON entries (kind, key)",
    # What agents did. `name` is the id that the agent gave it, if any.
    """CREATE TABLE events (
        run INTEGER NOT NULL, id INTEGER PRIMARY KEY, agent TEXT NOT NULL, time REAL NOT NULL, name TEXT,
        body TEXT NOT NULL)""",
    "CREATE INDEX events_by_time ON events (agent, time)",
    "CREATE UNIQUE INDEX events_by_name ON events (name) WHERE name IS NOT NULL",
    # The masked, capped text behind `results.output`, with the last run that gave it. It expires.
    "CREATE TABLE outputs (digest BLOB NOT NULL UNIQUE, run INTEGER NOT NULL, body TEXT NOT NULL)",
    "CREATE INDEX outputs_by_run ON outputs (run)",
)

MIGRATIONS: tuple[tuple[str, ...], ...] = (_VERSION_1,)

# The tables that the chain covers, with the order of one run's rows. Each starts with the column `run`.
CHAINED = {"objects": "id", "results": "turn", "entries": "id", "events": "id"}
