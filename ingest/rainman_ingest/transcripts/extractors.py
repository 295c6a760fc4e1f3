"""Every extractor, in the order in which they see each event."""

from __future__ import annotations

from rainman_ingest.extractors.outlines import Outlines
from rainman_ingest.transcripts.extractor import Extractor

EXTRACTORS: tuple[type[Extractor], ...] = (Outlines,)
