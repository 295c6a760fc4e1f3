"""detect-secrets, which finds the tokens of the providers that it knows and measures entropy.

It is slow to import, so only text with a generated word in it comes here, a bounded window at a
time. Left out: the IBM and keyword detectors, which are cubic and quadratic on hostile text, and
those that flag hashes and addresses. `scan_line` is slow and `verify` uses the network.
"""

import math
from collections.abc import Iterator

from detect_secrets.plugins.artifactory import ArtifactoryDetector
from detect_secrets.plugins.aws import AWSKeyDetector
from detect_secrets.plugins.discord import DiscordBotTokenDetector
from detect_secrets.plugins.github_token import GitHubTokenDetector
from detect_secrets.plugins.gitlab_token import GitLabTokenDetector
from detect_secrets.plugins.high_entropy_strings import Base64HighEntropyString
from detect_secrets.plugins.jwt import JwtTokenDetector
from detect_secrets.plugins.mailchimp import MailchimpDetector
from detect_secrets.plugins.pypi_token import PypiTokenDetector
from detect_secrets.plugins.sendgrid import SendGridDetector
from detect_secrets.plugins.slack import SlackDetector
from detect_secrets.plugins.square_oauth import SquareOAuthDetector
from detect_secrets.plugins.stripe import StripeDetector
from detect_secrets.plugins.telegram_token import TelegramBotTokenDetector
from detect_secrets.plugins.twilio import TwilioKeyDetector

_DETECTORS = (
    ArtifactoryDetector(),
    AWSKeyDetector(),
    DiscordBotTokenDetector(),
    GitHubTokenDetector(),
    GitLabTokenDetector(),
    JwtTokenDetector(),
    MailchimpDetector(),
    PypiTokenDetector(),
    SendGridDetector(),
    SlackDetector(),
    SquareOAuthDetector(),
    StripeDetector(),
    TelegramBotTokenDetector(),
    TwilioKeyDetector(),
)
_ENTROPY = Base64HighEntropyString()


def tokens_in(window: str) -> Iterator[str]:
    """Each token, or only its prefix where that is all the detector reports."""
    for detector in _DETECTORS:
        for found in detector.analyze_string(window):
            is_account_id = isinstance(detector, TwilioKeyDetector) and found.startswith("AC")
            if not is_account_id:
                yield found.strip(' =:"')


def has_high_entropy(word: str) -> bool:
    # The library's fixed limit of 4.5 bits is out of reach for a word of under 23 characters.
    return _ENTROPY.calculate_shannon_entropy(word) > min(math.log2(len(word)) - 1.1, 4.0)
