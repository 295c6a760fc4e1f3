"""Stores and settings in the formats that rainman-memory writes."""

import json
import sqlite3
from contextlib import closing

WRITTEN_AT = 1_749_000_000.0


def record(number, content, **fields):
    return {
        "id": peer_id(number),
        "content": content,
        "timestamp": WRITTEN_AT + number,
        "importance": 0.65,
        "category": "note",
        "sentiment": "neutral",
        "linked_ids": [],
        "recall_count": 0,
        "last_recalled": None,
        "tags": [],
        "source": "cli",
        "file_refs": [],
        "layer": "project",
        "author": "dev",
        "metadata": {},
    } | fields


def peer_id(number):
    return f"rm_1749000000000_{number:06x}"


def write_json_store(parent, *records):
    return _write(parent, "memories.json", list(records))


def write_config(parent, **settings):
    return _write(parent, "config.json", {"version": "0.1.0", "schema_version": 1} | settings)


def open_database(parent):
    (parent / ".rainman").mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(parent / ".rainman" / "memories.db", isolation_level=None)
    database.execute("PRAGMA journal_mode = WAL")
    database.execute(
        "CREATE TABLE IF NOT EXISTS memories(id TEXT PRIMARY KEY, data TEXT NOT NULL,"
        " timestamp REAL NOT NULL, category TEXT, layer TEXT)"
    )
    return database


def insert(database, *records):
    rows = [(r["id"], json.dumps(r), r["timestamp"], r["category"], r["layer"]) for r in records]
    database.executemany("INSERT OR REPLACE INTO memories VALUES(?, ?, ?, ?, ?)", rows)


def write_database(parent, *records):
    with closing(open_database(parent)) as database:
        insert(database, *records)


def _write(parent, name, value):
    path = parent / ".rainman" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    aside = path.with_suffix(".tmp")
    aside.write_text(json.dumps(value, indent=2))
    return aside.replace(path)
