"""Which model the user has chosen, and where its files are."""

import hashlib
import os
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path

from rainman_core.system import files
from rainman_core.system.dirs import Dirs
from rainman_core.system.errors import InvalidInput, RainmanError
from rainman_core.system.extras import how_to_install

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
TOKENIZER_FILE = "tokenizer.json"
_NETWORK_FILES = (
    "onnx/model_quantized.onnx",
    "model_quantized.onnx",
    "onnx/model.onnx",
    "model.onnx",
)
_PACKAGES = ("numpy", "onnxruntime", "tokenizers", "huggingface_hub")
_FORMAT = 1


class Unavailable(RainmanError):
    """Recall by meaning cannot work now. Plain recall can."""


@dataclass(frozen=True)
class Choice:
    name: str
    tokenizer: str
    network: str
    key: str  # a hash of both files, so that two models' vectors are never compared


def why_unusable(choice: Choice) -> str:
    """Empty if the model's files are still there."""
    for path in (choice.tokenizer, choice.network):
        if not os.path.isfile(path):
            return f"{path} is missing; run `rainman semantic enable --model {choice.name}`"
    return ""


def chosen(dirs: Dirs) -> Choice | None:
    if not os.path.exists(dirs.semantic):
        return None
    stored = files.read_json(dirs.semantic)
    try:
        if stored["version"] == _FORMAT:
            return Choice(**{name: str(value) for name, value in stored["model"].items()})
    except (TypeError, KeyError, AttributeError):
        pass
    raise Unavailable(f"{dirs.semantic} cannot be read; run `rainman semantic enable` again")


def save(dirs: Dirs, choice: Choice | None) -> None:
    if choice:
        files.write_json(dirs.semantic, {"version": _FORMAT, "model": asdict(choice)})
    else:
        files.remove(dirs.semantic)


def require_packages() -> None:
    if advice := how_to_install("semantic", _PACKAGES):
        raise Unavailable(advice)


def obtain(dirs: Dirs, name: str) -> Choice:
    """The model in the folder `name`, or else the one downloaded from the hub under that name."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        if name.startswith((".", "~")) or folder.is_absolute():
            raise InvalidInput(f"{name} is not a folder")
        folder = _download(name, Path(dirs.data, "models"))
    folder = folder.resolve()
    tokenizer, network = folder / TOKENIZER_FILE, _network_in(folder)
    if network is None or not tokenizer.is_file():
        raise InvalidInput(f"{name} needs a {TOKENIZER_FILE} and a model.onnx or onnx/model.onnx")
    digest = hashlib.sha256(tokenizer.read_bytes())
    digest.update(network.read_bytes())
    return Choice(name, str(tokenizer), str(network), digest.hexdigest()[:12])


def _network_in(folder: Path) -> Path | None:
    return next((folder / file for file in _NETWORK_FILES if (folder / file).is_file()), None)


def _download(name: str, models: Path) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import (
        EntryNotFoundError,
        HFValidationError,
        LocalEntryNotFoundError,
    )
    from huggingface_hub.utils import validate_repo_id

    try:
        validate_repo_id(name)
    except HFValidationError:
        raise InvalidInput(f"{name} is neither a folder nor a hub model's name") from None
    folder = models / name.replace("/", "--")
    if (folder / TOKENIZER_FILE).is_file() and _network_in(folder):
        return folder
    files.make_folder(str(folder))
    try:
        hf_hub_download(name, TOKENIZER_FILE, local_dir=folder)
        for file in _NETWORK_FILES:
            try:
                hf_hub_download(name, file, local_dir=folder)
                break
            except LocalEntryNotFoundError:  # the hub never answered
                raise
            except EntryNotFoundError:
                continue
    except Exception as error:  # the hub's client passes on whatever its HTTP library raises
        shutil.rmtree(folder, ignore_errors=True)
        reason = str(error).strip().partition("\n")[0]
        if isinstance(error, LocalEntryNotFoundError):
            reason = (
                "the Hugging Face hub cannot be reached, or this machine is offline. Try again"
                " later, or give --model a folder that holds the model"
            )
        raise Unavailable(f"cannot download {name}: {reason}") from error
    return folder
