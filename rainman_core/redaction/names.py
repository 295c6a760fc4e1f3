"""How strongly a variable, field, header or flag name says that its value is a secret."""

import functools

from rainman_core.redaction.spans import compiled

NONE, HINT, TOKEN, PASSWORD = range(4)

# Every name above NONE holds one of these, so they serve as the prefilter.
STEMS = (
    *("pass", "psw", "pw", "secret", "token", "key", "auth", "cred", "cookie"),
    *("sig", "salt", "sess", "bearer", "jwt", "_pat", "psk", "mnemonic"),
)

_PASSWORDS = (
    "password",
    "passwd",
    "passphrase",
    "passcode",
    "passwort",
    "secret",
    "mnemonic",
    "psk",
)
_FUSED = {"sshpass", "storepass", "keypass", "requirepass", "masterauth", "dbpass", "rootpw"}
_FUSED |= {"bindpw"}
_TOKENS = ("token", "apikey", "secretkey", "accesskey", "privatekey", "authkey")
_SHORT = {"pass", "pwd", "psw", "pw", "auth", "authorization", "credential", "credentials", "creds"}
_SHORT |= {"bearer", "jwt", "pat", "cookie", "jsessionid", "phpsessid"}
_HINTS = {"key", "keys", "secrets", "tokens", "passwords", "sig", "signature", "salt", "session"}
_HINTS |= {"sessionid"}
# Words that may follow the telling one: DB_PASSWORD_PROD, SECRET_KEY_BASE, client-key-data.
_SUFFIXES = {"prod", "production", "dev", "staging", "test", "live", "local", "old", "new"}
_SUFFIXES |= {"value", "base", "b", "data", "string", "str", "hex", "raw", "plain", "confirmation"}
_SECRET_KEYS = {"api", "secret", "access", "private", "auth", "signing", "encryption", "master"}
_SECRET_KEYS |= {"license", "account", "app", "client", "subscription", "shared", "admin", "hmac"}
# After these, "pass" is no render pass or second pass.
_ACCOUNTS = {"db", "ssh", "smtp", "ftp", "mail", "admin", "user", "root", "sudo", "become", "vault"}
_ACCOUNTS |= {"wifi", "mysql", "pg", "redis", "mqtt", "ldap", "proxy", "imap", "vpn", "keystore"}
# In Kubernetes these hold the name of a secret: imagePullSecret, existingSecret.
_NAMED_SECRETS = {"pull", "existing", "tls"}
# Words that turn the name into something public: cache_key, token_id, next_page_token.
_PUBLIC = {"public", "pub", "cache", "primary", "foreign", "sort", "partition", "idempotency"}
_PUBLIC |= {"id", "name", "file", "path", "url", "uri", "type", "hash", "sha", "commit", "page"}
_PUBLIC |= {"fingerprint", "digest", "checksum", "row", "object", "dir", "arn", "ref", "uuid"}
_PUBLIC |= {"address"}


@functools.lru_cache(maxsize=2048)
def strength(name: str) -> int:
    """PASSWORD: any value is secret. TOKEN: any but plain words. HINT: only a random one."""
    words = [word.lower() for word in compiled(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])").findall(name)]
    while len(words) > 1 and words[-1] in _SUFFIXES:
        words.pop()
    if not words:
        return NONE
    last, before = words[-1], words[-2] if len(words) > 1 else ""
    if last in ("pass", "pwd", "pw") and before in _ACCOUNTS:
        return PASSWORD
    if (before, last) == ("secret", "id") and "_" in name:  # Vault's; AWS's SecretId is a name
        return HINT
    if last == "secret" and before in _NAMED_SECRETS:
        return HINT
    if last.endswith(_PASSWORDS) or last in _FUSED or (before, last) == ("pass", "phrase"):
        return PASSWORD
    if (
        last in _PUBLIC
        or words[0] in ("max", "min", "num")
        or (before in _PUBLIC and last in ("key", "token"))
    ):
        return NONE
    if last.endswith(_TOKENS) or last in _SHORT or (last == "key" and before in _SECRET_KEYS):
        return TOKEN
    if last in _HINTS or any(word.endswith(_PASSWORDS + _TOKENS) for word in words):
        return HINT
    return HINT if "apikey" in "".join(words) else NONE
