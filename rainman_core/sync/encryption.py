"""End-to-end encryption with age.

Each log has a random key, to which its head and segments are encrypted. The head carries that key,
wrapped for a passphrase or for recipients. Its public half is never stored, so only those who can
unwrap it can write a head that others accept.

A device keeps the key in its data folder, so that background syncs ask for nothing. The storage
still sees sizes, times and the workspace's name.
"""

from __future__ import annotations

import base64
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from rainman_core.memory import derive_id
from rainman_core.sync.storage import require_extra
from rainman_core.system import files
from rainman_core.system.errors import InvalidInput, SyncError


@dataclass(frozen=True)
class Secret:
    """What the user brings to `remote add`. It is not stored."""

    passphrase: Callable[[bool], str] | None = None  # is told whether it will be a new one
    recipients: Sequence[str] = ()
    identity_file: str | None = None

    def __bool__(self) -> bool:
        return bool(self.passphrase or self.recipients or self.identity_file)


@dataclass(frozen=True)
class Key:
    identity: str
    lock: dict[str, Any]  # the wrapped key, as the head shows it to a new device

    @property
    def fingerprint(self) -> str:
        return derive_id("fingerprint", self.identity)

    def seal(self, data: bytes) -> bytes:
        age = _age()
        public = age.x25519.Identity.from_str(self.identity).to_public()
        return bytes(age.encrypt(data, [public]))

    def unseal(self, data: bytes, name: str) -> bytes:
        age = _age()
        try:
            return bytes(age.decrypt(data, [age.x25519.Identity.from_str(self.identity)]))
        except (age.DecryptError, OSError):
            raise SyncError(
                f"the key {self.fingerprint} does not open {name}: the key is wrong, or the file"
                " was altered"
            ) from None

    def for_recipients(self, recipients: Sequence[str]) -> Key:
        keys = [_recipient(text) for text in recipients]
        wrapped = _age().encrypt(self.identity.encode(), keys)
        return Key(self.identity, _lock("recipients", wrapped) | {"recipients": list(recipients)})


def new_key(secret: Secret) -> Key:
    age = _age()
    identity = str(age.x25519.Identity.generate())
    if secret.passphrase:
        wrapped = age.passphrase.encrypt(identity.encode(), secret.passphrase(True))
        return Key(identity, _lock("passphrase", wrapped))
    own = _identities(secret.identity_file) if secret.identity_file else []
    recipients = [str(each.to_public()) for each in own if hasattr(each, "to_public")]
    recipients = list(dict.fromkeys([*recipients, *secret.recipients]))
    if not recipients:
        raise InvalidInput("a new encrypted remote needs --recipient, with your SSH public key")
    return Key(identity, {}).for_recipients(recipients)


def unlock(lock: dict[str, Any], secret: Secret) -> Key:
    age = _age()
    by_passphrase = lock.get("kind") == "passphrase"
    try:
        wrapped = base64.b64decode(str(lock.get("key")))
        if by_passphrase and secret.passphrase:
            identity = age.passphrase.decrypt(wrapped, secret.passphrase(False))
        elif not by_passphrase and secret.identity_file:
            identity = age.decrypt(wrapped, _identities(secret.identity_file))
        else:
            raise SyncError(locked_message(lock))
        return Key(str(age.x25519.Identity.from_str(identity.decode())), lock)
    except InvalidInput:
        raise
    except (age.DecryptError, age.IdentityError, ValueError) as error:
        if "Excessive work" in str(error):  # age allows 16 times what takes a second here
            raise SyncError(
                "this machine is too slow or too busy to check the passphrase; try again"
            ) from None
        wrong = "the passphrase is wrong"
        if not by_passphrase:
            wrong = f"the key in {secret.identity_file} is wrong: it is not a recipient"
        raise SyncError(f"{wrong} for this remote") from None


def locked_message(lock: dict[str, Any]) -> str:
    option = "--passphrase" if lock.get("kind") == "passphrase" else "--identity FILE"
    return f"the remote is encrypted, and its key is not here; add it again with {option}"


def _age() -> Any:
    require_extra("pyrage")
    import pyrage

    return pyrage


def _lock(kind: str, wrapped: bytes) -> dict[str, Any]:
    return {"kind": kind, "key": base64.b64encode(wrapped).decode()}


def _recipient(text: str) -> Any:
    age = _age()
    try:
        return (age.ssh if text.startswith("ssh-") else age.x25519).Recipient.from_str(text)
    except age.RecipientError:
        # Not quoted: it may be a private key, given by mistake.
        raise InvalidInput("a recipient is a public key: age1… or ssh-ed25519 …") from None


def _identities(path: str) -> list[Any]:
    age = _age()
    text = files.read_text(path).strip()
    lines = [line.strip() for line in text.split("\n")]
    try:
        if text.startswith("-----BEGIN"):
            return [age.ssh.Identity.from_buffer(f"{text}\n".encode())]
        found = [age.x25519.Identity.from_str(k) for k in lines if k and not k.startswith("#")]
    except age.IdentityError:
        found = []
    if not found:
        raise InvalidInput(f"{path} holds no age key, and no SSH key without a passphrase")
    return found
