"""Sync through storage that the user names. docs/teams.md explains it.

A remote is one log of immutable segments, and a head that lists them. A device first merges what is
new, and only then appends, on condition that the head has not moved. So every device sees the same
order, and no clock decides anything.
"""
