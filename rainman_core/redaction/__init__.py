"""The gate that every write passes: secrets, private spans and terminal escapes stop here."""

from rainman_core.redaction.cleaning import has_private
from rainman_core.redaction.redactor import Redactor

__all__ = ["Redactor", "has_private"]
