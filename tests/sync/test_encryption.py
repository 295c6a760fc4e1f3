"""Encrypted remotes, and remotes that are not as they were written."""

import base64
import json
from pathlib import Path

import pytest
from pyrage import x25519

from rainman_core.sync.encryption import Secret, unlock
from rainman_core.system.errors import InvalidInput, SyncError

LOG = "team/shop"


def snapshot(device):
    return {path: path.read_bytes() for path in device.home.rglob("*.jsonl")}


def segments(place):
    return sorted(path for path in Path(place.url, LOG).iterdir() if path.name[0].isdigit())


@pytest.fixture
def key_of(tmp_path):
    """Makes a key file as age-keygen writes it, and gives its path and public key."""

    def make(name):
        identity = x25519.Identity.generate()
        path = tmp_path / f"{name}.key"
        path.write_bytes(f"\ufeff# public key: {identity.to_public()}\r\n{identity}\r\n".encode())
        return str(path), str(identity.to_public())

    return make


def test_a_passphrase_hides_the_text_and_a_wrong_one_adds_no_remote(device, place):
    first = device("first").join(place, "team", passphrase=lambda is_new: "plum tree river")
    first.add("The quokka ledger is reconciled by hand")
    first.sync()
    assert b"quokka" not in place.contents(LOG)
    assert all(path.read_bytes().startswith(b"age-encryption.org/") for path in segments(place))
    second = device("second")
    with pytest.raises(SyncError, match="the passphrase is wrong"):
        second.join(place, "team", passphrase=lambda is_new: "pear tree river")
    assert not list(second.home.rglob("team.json"))
    assert (
        second.join(place, "team", passphrase=lambda is_new: "plum tree river").sync().pulled == 1
    )


def test_only_recipients_can_join_and_a_member_can_let_one_more_in(device, place, key_of):
    (first_key, _), (second_key, second_public), (third_key, third_public) = map(key_of, "abc")
    first = device("first").join(place, "team", identity_file=first_key, recipients=[second_public])
    first.add("Refunds go through the ledger")
    first.sync()
    second = device("second").join(place, "team", identity_file=second_key)
    third = device("third")
    with pytest.raises(SyncError, match=r"c\.key is wrong: it is not a recipient"):
        third.join(place, "team", identity_file=third_key)
    second.join(place, "team", recipients=[third_public])
    first.add("Prices include tax in Europe")
    first.sync()
    assert third.join(place, "team", identity_file=third_key).sync().pulled == 2
    assert device("again").join(place, "team", identity_file=first_key).sync().pulled == 2


def test_nothing_is_sent_in_the_clear_to_an_encrypted_remote_or_the_reverse(device, place, key_of):
    first = device("first").join(place, "team", identity_file=key_of("a")[0])
    keyless = device("keyless").join(place, "team")
    keyless.add("The quokka ledger is reconciled by hand")
    for repair in (False, True):
        with pytest.raises(SyncError, match="is encrypted, and its key is not here"):
            keyless.sync(repair=repair)
    Path(place.url, LOG, "head.json").unlink()
    keyless.sync()
    with pytest.raises(SyncError, match=r"head\.json is not encrypted"):
        first.sync()
    assert first.texts() == []


def test_a_remote_with_another_key_is_refused_by_name(device, place, key_of):
    first = device("first").join(place, "team", identity_file=key_of("a")[0])
    Path(place.url, LOG, "head.json").unlink()
    device("second").join(place, "team", identity_file=key_of("b")[0])
    with pytest.raises(SyncError, match=r"does not open head\.json: the key is wrong"):
        first.sync()


def test_a_key_that_a_stranger_wrapped_for_you_does_not_replace_yours(device, place, key_of):
    file, public = key_of("a")
    first = device("first").join(place, "team", identity_file=file)
    Path(place.url, LOG, "head.json").unlink()
    device("stranger").join(place, "team", recipients=[public])
    with pytest.raises(SyncError, match="now has the key"):
        first.join(place, "team", identity_file=file)


def test_a_lock_too_costly_to_try_is_not_called_a_wrong_passphrase():
    header = f"age-encryption.org/v1\n-> scrypt {'A' * 22} 40\n{'A' * 43}\n--- {'A' * 43}\n"
    lock = {"kind": "passphrase", "key": base64.b64encode(header.encode() + bytes(40)).decode()}
    with pytest.raises(SyncError, match="too slow or too busy"):
        unlock(lock, Secret(passphrase=lambda is_new: "correct horse"))


def test_a_private_key_given_as_a_recipient_is_not_repeated(device, place):
    private = str(x25519.Identity.generate())
    with pytest.raises(InvalidInput, match="a public key") as refusal:
        device("first").join(place, "team", recipients=[private])
    assert private not in str(refusal.value)


@pytest.mark.parametrize("encrypted", [False, True])
@pytest.mark.parametrize("harm", ["altered", "missing"])
def test_a_bad_segment_is_named_changes_nothing_and_can_be_repaired(
    device, place, key_of, encrypted, harm
):
    secret = {"identity_file": key_of("a")[0]} if encrypted else {}
    first, second = (device(name).join(place, "team", **secret) for name in ("first", "second"))
    for text in ("Refunds go through the ledger", "Prices include tax in Europe"):
        first.add(text)
        first.sync()
    last = segments(place)[-1]
    last.write_bytes(last.read_bytes()[:-1] + b"?") if harm == "altered" else last.unlink()
    before = snapshot(second)
    with pytest.raises(SyncError, match=f"{last.name} (was|is) {harm}"):
        second.sync()
    assert snapshot(second) == before and second.texts() == []
    assert second.sync(repair=True).pulled == 1
    first.sync()
    second.sync()
    assert len(second.texts()) == 2 and last not in segments(place)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "format version 2"),
        ({"format": "other"}, "not a Rainman head"),
        ({"state": {"log": "a", "step": "1", "trail": {}, "segments": []}}, "is damaged"),
        ({"state": None}, "is damaged"),
    ],
)
def test_a_head_that_cannot_be_read_is_named_and_left(team, place, change, message):
    first, _ = team
    first.add("Refunds go through the ledger")
    first.sync()
    head = Path(place.url, LOG, "head.json")
    head.write_text(text := json.dumps(json.loads(head.read_text()) | change))
    with pytest.raises(SyncError, match=message):
        first.sync()
    assert head.read_text() == text
