"""The two libraries that encrypt: libsodium for lines of text, and SQLCipher for databases."""

from __future__ import annotations

import os
import sqlite3
from binascii import a2b_base64, b2a_base64

import sqlcipher3

# PyNaCl's own wrappers of these functions take over half as long to import as Python to start.
from nacl._sodium import ffi, lib

_KEY_BYTES = 32
_NONCE_BYTES = 24
_TAG_BYTES = 16

lib.sodium_init()
# SQLCipher's errors become kinds of sqlite3's too, so that callers need know only those.
sqlcipher3.DatabaseError.__bases__ += (sqlite3.DatabaseError,)
sqlcipher3.OperationalError.__bases__ += (sqlite3.OperationalError,)


class Cipher:
    def __init__(self, secret: bytes) -> None:
        self.key_id = _derive(secret, b"rainman key id")[:8].hex()
        self._line_key = _derive(secret, b"rainman lines")
        self.database_key = f"x'{_derive(secret, b'rainman sqlite').hex()}'"

    def encrypt(self, text: bytes) -> bytes:
        """Base64 of a random nonce and the text under XChaCha20-Poly1305, with a line end."""
        nonce, out = os.urandom(_NONCE_BYTES), ffi.new("unsigned char[]", len(text) + _TAG_BYTES)
        lib.crypto_aead_xchacha20poly1305_ietf_encrypt(
            out, ffi.NULL, text, len(text), ffi.NULL, 0, ffi.NULL, nonce, self._line_key
        )
        return b2a_base64(nonce + ffi.buffer(out)[:])

    def decrypt(self, encoded: bytes) -> bytes | None:
        """None if it was cut short or changed."""
        try:
            data = a2b_base64(encoded)
        except ValueError:
            return None
        nonce, body = data[:_NONCE_BYTES], data[_NONCE_BYTES:]
        if len(body) <= _TAG_BYTES:
            return None
        out = ffi.new("unsigned char[]", len(body) - _TAG_BYTES)
        failed = lib.crypto_aead_xchacha20poly1305_ietf_decrypt(
            out, ffi.NULL, ffi.NULL, body, len(body), ffi.NULL, 0, nonce, self._line_key
        )
        return None if failed else bytes(ffi.buffer(out))

    def connect(self, path: str, timeout: float, *, encrypted: bool = True) -> sqlite3.Connection:
        connection: sqlite3.Connection = sqlcipher3.connect(
            path, timeout=timeout, isolation_level=None, check_same_thread=False
        )
        connection.execute("PRAGMA cipher_log_level = NONE")  # else it writes to stderr
        connection.execute("PRAGMA cipher_default_compatibility = 4")
        if encrypted:
            connection.execute(f'PRAGMA key = "{self.database_key}"')
        connection.execute("PRAGMA temp_store = MEMORY")  # temporary files are not encrypted
        return connection


def _derive(secret: bytes, purpose: bytes) -> bytes:
    """BLAKE2b-256 of the secret, with the purpose as its personalisation."""
    out, person = ffi.new("unsigned char[]", _KEY_BYTES), purpose.ljust(16, b"\0")
    lib.crypto_generichash_blake2b_salt_personal(
        out, _KEY_BYTES, secret, len(secret), ffi.NULL, 0, bytes(16), person
    )
    return bytes(ffi.buffer(out))
