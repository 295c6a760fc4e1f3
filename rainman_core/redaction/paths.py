"""Files that exist to hold secrets."""

from rainman_core.redaction.spans import compiled

_TEMPLATE = r"[._-](?:example|sample|template|tmpl|tpl|dist|defaults|schema|pub)(?:\.|$)"
_DATA = r"(?:\.(?:json|ya?ml|toml|ini|txt|xml|csv|conf|cfg|properties|enc|db))"
_NAME = (
    r"\.env(?:rc)?(?:$|[._*~-])|.*\.env$|\.dev\.vars|\.flaskenv$"
    r"|.*\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|keytab|kdbx|ovpn|tfvars|tfstate|secrets?)"
    r"(?:\.(?:json|bak|backup|old|orig))?$"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)|ssh_host_\w+_key$"
    r"|[._]netrc$|\.(?:npmrc|pypirc|pgpass|htpasswd|git-credentials|vault-token|s3cfg|boto)$"
    r"|\.my\.cnf$|\.dockercfg$|kubeconfig$|wp-config\.php$|\.?credentials$"
    rf"|(?:.*[._-])?(?:secrets?|credentials?)(?:\.\w+)?{_DATA}{{1,2}}$"
    r"|(?:client_secret|service[_-]?account).*\.json$|(?:auth|token)\.json$"
)
_PLACE = (
    r"/(?:\.ssh/(?!config$|known_hosts|authorized_keys)|\.gnupg/|\.password-store/|\.secrets/"
    r"|run/secrets/|secrets/[^/.]+(?:\.(?:txt|json|ya?ml))?$|\.aws/(?:\*|sso/)|\.kube/config$"
    r"|\.docker/config\.json$|gh/hosts\.yml$|etc/g?shadow$|proc/[^/]{1,20}/environ$)"
)


def normal(path: str) -> str:
    if not path.isascii():  # macOS spells an accent as a character of its own
        import unicodedata

        path = unicodedata.normalize("NFC", path)
    return path.replace("\\", "/").lower()


def is_sensitive(path: str, denylist: tuple[str, ...]) -> bool:
    path = "/" + normal(path).strip()
    if any(part in path for part in denylist):
        return True
    name = path.rpartition("/")[2][-255:]
    if compiled(_TEMPLATE).search(name):
        return False
    return bool(compiled(_NAME).match(name) or compiled(_PLACE).search(path[-1024:]))
