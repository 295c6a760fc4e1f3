"""Opening a bucket with its provider's usual credentials, none of which Rainman keeps.

obstore reads each provider's environment variables, Google's default credentials and the clouds'
own identities. It lacks AWS profiles, Azure's connection string and `az login`, which this adds.
"""

from __future__ import annotations

import os
import shutil
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

from obstore.store import AzureStore, GCSStore, S3Store

from rainman_core.sync.storage import require_extra
from rainman_core.system.errors import SyncError

_RETRIES: Any = {
    "max_retries": 3,
    "retry_timeout": timedelta(seconds=20),
    "backoff": {
        "init_backoff": timedelta(seconds=0.1),
        "max_backoff": timedelta(seconds=2),
        "base": 2,
    },
}
_AZURE_CONNECTION = {
    "accountname": "account_name",
    "accountkey": "account_key",
    "sharedaccesssignature": "sas_key",
    "blobendpoint": "endpoint",
}
_ENDPOINTS = {"azure": ("AZURE_STORAGE_ENDPOINT", "AZURE_ENDPOINT"), "gcs": ("GOOGLE_BASE_URL",)}
_AZURE_LOGINS = ("KEY", "SECRET", "TOKEN", "TOKEN_FILE", "CREDENTIAL_TYPE", "USE_EMULATOR")


def open_bucket(kind: str, url: str) -> AzureStore | GCSStore | S3Store:
    arguments = _aws() if kind == "s3" else _azure() if kind == "azure" else {}
    if kind == "azure" and "." in urlsplit(url).netloc:
        arguments.pop("account_name", None)  # the URL names it, and obstore refuses it twice
    endpoint = arguments.get("endpoint") or _variable(*_ENDPOINTS.get(kind, ()))
    is_plain = endpoint.startswith("http://")  # the user has set it so
    client = {"timeout": timedelta(minutes=5)} | ({"allow_http": True} if is_plain else {})
    store: Any = {"s3": S3Store, "azure": AzureStore, "gcs": GCSStore}[kind]
    bucket: AzureStore | GCSStore | S3Store = store.from_url(
        url, client_options=client, retry_config=_RETRIES, **arguments
    )
    return bucket


def _variable(*names: str) -> str:
    return next(filter(None, map(os.environ.get, names)), "")


def _aws() -> dict[str, Any]:
    found = {
        "endpoint": _variable("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT"),
        "region": _variable("AWS_REGION", "AWS_DEFAULT_REGION"),
    }
    has_key = _variable("AWS_ACCESS_KEY_ID")
    has_config = os.path.exists(os.path.expanduser(_variable("AWS_CONFIG_FILE") or "~/.aws/config"))
    arguments: dict[str, Any] = {name: value for name, value in found.items() if value}
    if not has_key or (has_config and not all(found.values())):  # botocore is slow to import
        arguments = _aws_profile() | arguments
    return arguments


def _aws_profile() -> dict[str, Any]:
    require_extra("botocore")
    from botocore.exceptions import BotoCoreError, ClientError
    from botocore.session import Session

    try:
        session = Session()
        config, found = session.get_scoped_config(), session.get_credentials()
        keys = found and found.get_frozen_credentials()
    except (BotoCoreError, ClientError) as error:
        # Its message may quote a credential process's output.
        raise SyncError(
            f"the AWS credentials cannot be used ({type(error).__name__});"
            " `aws sts get-caller-identity` says more"
        ) from None
    if not keys:
        raise SyncError("no AWS credentials were found; run `aws configure`, or set AWS_PROFILE")
    arguments = {
        "access_key_id": keys.access_key,
        "secret_access_key": keys.secret_key,
        "session_token": keys.token,
        "endpoint": config.get("endpoint_url"),
        "region": config.get("region"),
    }
    return {name: value for name, value in arguments.items() if value}


def _azure() -> dict[str, Any]:
    parts = [
        part.partition("=") for part in _variable("AZURE_STORAGE_CONNECTION_STRING").split(";")
    ]
    given = {name.strip().lower(): value.strip() for name, _, value in parts}
    arguments: dict[str, Any] = {
        ours: given[theirs] for theirs, ours in _AZURE_CONNECTION.items() if theirs in given
    }
    if given.get("usedevelopmentstorage", "").lower() == "true":
        arguments["use_emulator"] = True
    if arguments:
        return arguments
    # The Azure CLI's names for the two.
    for name, variable in (("account_name", "ACCOUNT"), ("account_key", "KEY")):
        if value := _variable(f"AZURE_STORAGE_{variable}"):
            arguments[name] = value
    has_login = any(n.startswith("AZURE_") and n.endswith(_AZURE_LOGINS) for n in os.environ)
    if not has_login and shutil.which("az"):
        os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"  # or Windows runs a repository's az
        arguments["use_azure_cli"] = True
    return arguments
