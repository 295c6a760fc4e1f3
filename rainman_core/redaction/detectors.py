"""The detect-secrets plugins that we use, called directly on one word at a time.

Left out: the IBM and keyword detectors, which are cubic and quadratic on hostile text, and those
that flag hashes and addresses. `scan_line` is slow, `verify` uses the network: we call neither.
"""

import math
import re

from detect_secrets.plugins.aws import AWSKeyDetector
from detect_secrets.plugins.base import RegexBasedDetector
from detect_secrets.plugins.gitlab_token import GitLabTokenDetector
from detect_secrets.plugins.high_entropy_strings import Base64HighEntropyString
from detect_secrets.plugins.mailchimp import MailchimpDetector
from detect_secrets.plugins.square_oauth import SquareOAuthDetector
from detect_secrets.plugins.telegram_token import TelegramBotTokenDetector
from detect_secrets.plugins.twilio import TwilioKeyDetector

from rainman_core.redaction.providers import SHAPES


class CurrentTokenDetector(RegexBasedDetector):
    """The providers' shapes that are newer than the library."""

    secret_type = "Provider token"
    denylist = (re.compile(f"^(?:{'|'.join(SHAPES)})", re.ASCII),)


_DETECTORS = (
    AWSKeyDetector(),
    GitLabTokenDetector(),
    MailchimpDetector(),
    SquareOAuthDetector(),
    TelegramBotTokenDetector(),
    TwilioKeyDetector(),
    CurrentTokenDetector(),
)
_ENTROPY = Base64HighEntropyString()


def is_token(word: str) -> bool:
    return any(any(detector.analyze_string(word)) for detector in _DETECTORS)


def has_high_entropy(word: str) -> bool:
    # The library's fixed limit of 4.5 bits is out of reach for a word of under 23 characters.
    return _ENTROPY.calculate_shannon_entropy(word) > min(math.log2(len(word)) - 0.9, 4.2)
