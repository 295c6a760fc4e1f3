"""Real object stores on loopback: SeaweedFS for S3, and Azurite for Azure Blob Storage.

`python tests/support/servers.py COMMAND...` runs a command while both are up. It finds them in
.tools or on PATH, and names their ports to the command in SYNC_TEST_S3 and SYNC_TEST_AZURE.
"""

import base64
import hashlib
import hmac
import http.client
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from email.utils import formatdate
from pathlib import Path

BUCKET = "memories"
S3_KEY, S3_SECRET = "made-up-key-id", "made-up-s3-secret"
AZURE_ACCOUNT, AZURE_KEY = "rainman", base64.b64encode(b"made-up-azure-key").decode()
_TOOLS = Path(__file__).parents[2] / ".tools"
_START_SECONDS = 180


def client_environment(kind, port):
    """Explicit credentials and endpoint, so that no client goes looking for a cloud's own."""
    address = f"http://127.0.0.1:{port}"
    if kind == "s3":
        return {
            "AWS_ACCESS_KEY_ID": S3_KEY,
            "AWS_SECRET_ACCESS_KEY": S3_SECRET,
            "AWS_ENDPOINT_URL": address,
            "AWS_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
    parts = f"AccountName={AZURE_ACCOUNT};AccountKey={AZURE_KEY}"
    return {"AZURE_STORAGE_CONNECTION_STRING": f"{parts};BlobEndpoint={address}/{AZURE_ACCOUNT}"}


def free_ports(count):
    with ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [each.getsockname()[1] for each in sockets]


@contextmanager
def running():
    """Yields the two ports, by kind."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        *ports, azure_port = free_ports(9)
        s3 = stack.enter_context(_process(_seaweed(Path(folder), ports), folder, "seaweed"))
        azure = stack.enter_context(_process(_azurite(azure_port), folder, "azurite"))
        _wait(azure, lambda: _make_container(azure_port))
        _wait(s3, lambda: _make_bucket(ports[0]))
        yield {"s3": ports[0], "azure": azure_port}


def _program(name, folder):
    found = shutil.which(name, path=f"{_TOOLS / folder}{os.pathsep}{os.environ['PATH']}")
    return found or sys.exit(f"{name} is missing; .ci/run installs it")


def _seaweed(folder, ports):
    keys = [{"accessKey": S3_KEY, "secretKey": S3_SECRET}]
    identity = {"name": "tests", "credentials": keys, "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    parts = ("s3", "master", "volume", "filer")
    names = [f"{part}.port{kind}" for part in parts for kind in ("", ".grpc")]
    return [
        _program("weed", "seaweedfs/bin"),
        *("server", "-s3", f"-dir={folder}", f"-s3.config={folder}/s3.json", "-ip=127.0.0.1"),
        *("-master.telemetry=false", "-master.volumeSizeLimitMB=256", "-volume.max=50"),
        *("-volume.minFreeSpace=0", "-s3.port.iceberg=0", "-master.peers=none"),
        *(f"-{part}.localSocket={folder}/{part}.sock" for part in ("s3", "filer")),
        *(f"-{name}={port}" for name, port in zip(names, ports, strict=True)),
    ]


def _azurite(port):
    return [
        _program("azurite-blob", "azurite/node_modules/.bin"),
        *("--blobHost", "127.0.0.1", "--blobPort", str(port), "--inMemoryPersistence"),
        *("--disableTelemetry", "--skipApiVersionCheck", "--silent"),
    ]


@contextmanager
def _process(command, folder, name):
    accounts = f"{AZURE_ACCOUNT}:{AZURE_KEY}"
    environment = {"PATH": os.environ["PATH"], "HOME": folder, "AZURITE_ACCOUNTS": accounts}
    log = Path(folder, f"{name}.log")
    with log.open("wb") as stream:
        process = subprocess.Popen(
            command, cwd=folder, env=environment, stdout=stream, stderr=subprocess.STDOUT
        )
    try:
        yield process, log
    finally:
        process.kill()
        process.wait()


def _wait(server, is_ready):
    process, log = server
    deadline = time.monotonic() + _START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError):
            if is_ready():
                return
        time.sleep(0.3)
    sys.exit(f"{log.stem} did not start:\n{log.read_text()[-2000:]}")


def _put(port, path, headers, body=b""):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
    try:
        connection.request("PUT", path, body, headers)
        return connection.getresponse().status
    finally:
        connection.close()


def _make_bucket(port):
    from botocore.auth import S3SigV4Auth
    from botocore.awsrequest import AWSRequest
    from botocore.credentials import Credentials

    def put(path, body=b""):
        request = AWSRequest("PUT", f"http://127.0.0.1:{port}{path}", data=body)
        S3SigV4Auth(Credentials(S3_KEY, S3_SECRET), "s3", "us-east-1").add_auth(request)
        return _put(port, path, dict(request.headers), body)

    # The bucket comes before the volumes that hold its objects.
    return put(f"/{BUCKET}") in (200, 409) and put(f"/{BUCKET}/ready", b"ready") == 200


def _make_container(port):
    headers = {"x-ms-date": formatdate(usegmt=True), "x-ms-version": "2021-10-04"}
    path = f"/{AZURE_ACCOUNT}/{BUCKET}"
    lines = ["PUT", *[""] * 11, *(f"{name}:{value}" for name, value in headers.items())]
    signed = "\n".join([*lines, f"/{AZURE_ACCOUNT}{path}", "restype:container"])
    digest = hmac.digest(base64.b64decode(AZURE_KEY), signed.encode(), hashlib.sha256)
    headers["Authorization"] = f"SharedKey {AZURE_ACCOUNT}:{base64.b64encode(digest).decode()}"
    return _put(port, f"{path}?restype=container", headers) in (201, 409)


if __name__ == "__main__":
    with running() as started:
        named = {f"SYNC_TEST_{kind.upper()}": str(port) for kind, port in started.items()}
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | named))
