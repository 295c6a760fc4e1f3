"""Every extractor, in the order in which they see each event."""

from __future__ import annotations

from typing import Any

from rainman_ingest.extractors.base import Extractor
from rainman_ingest.extractors.commands.cards import Cards
from rainman_ingest.extractors.commands.evidence import SessionCount
from rainman_ingest.extractors.commands.lint_rules import LintRules
from rainman_ingest.extractors.commands.mistakes import Mistakes
from rainman_ingest.extractors.commands.obstacles import Obstacles
from rainman_ingest.extractors.commands.outcomes import Outcomes
from rainman_ingest.extractors.commands.quirks import Quirks
from rainman_ingest.extractors.commands.runbooks import Runbooks
from rainman_ingest.extractors.commands.sandbox import Sandbox
from rainman_ingest.extractors.commands.working_commands import WorkingCommands
from rainman_ingest.extractors.commands.wrong_forms import WrongForms
from rainman_ingest.extractors.conversations import Conversations
from rainman_ingest.extractors.corrections import Corrections
from rainman_ingest.extractors.episodes import Episodes
from rainman_ingest.extractors.outlines import Outlines
from rainman_ingest.extractors.rules.extractor import Rules
from rainman_ingest.extractors.typed import Typed

EXTRACTORS: tuple[type[Extractor[Any]], ...] = (
    Outcomes,
    Cards,
    SessionCount,
    Mistakes,
    Quirks,
    LintRules,
    Sandbox,
    WrongForms,
    Obstacles,
    WorkingCommands,
    Runbooks,
    Rules,
    Corrections,
    Episodes,
    Conversations,
    Typed,
    Outlines,
)
