"""Expected failures. Front ends print their message as one line, with no traceback."""


class RainmanError(Exception):
    """Something could not be done; the message names the cause."""


class InvalidInput(RainmanError, ValueError):
    """The caller's text, file or argument cannot be used."""


class SettingsError(InvalidInput):
    """A settings file cannot be used."""


class NotFound(RainmanError, LookupError):
    """No memory, or more than one, has that id."""


class StoreError(RainmanError):
    """A layer cannot be written: it is locked, unwritable or from a newer release."""


class Locked(RainmanError):
    """The memory is encrypted, and its key is missing or wrong. Nothing was read or written."""


class SyncError(RainmanError):
    """A remote cannot be used. Nothing on this machine was lost."""


class Offline(SyncError):
    """The remote cannot be reached."""
