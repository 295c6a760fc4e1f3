"""A plugin's user gets the encryption extra from the launcher, and keeps it through an update."""

import os
from pathlib import Path

import pytest

from support.encrypted import leaks
from support.processes import settle

pytestmark = pytest.mark.skipif(os.name == "nt", reason="stands shell scripts in for programs")


def test_encrypt_installs_it_and_so_does_an_update_whose_missed_hooks_name_no_path(launcher):
    def has_extra(answer):
        return bool(list(Path(answer["prefix"]).glob("lib/*/site-packages/tomlkit")))

    launcher.write("scripts/requirements-encryption.txt", "tomlkit\n")  # a small stand-in
    assert not has_extra(launcher.cli("encrypt", "--help"))
    answer = launcher.cli("encrypt")
    assert has_extra(answer)
    data = Path(answer["prefix"]).parents[2]
    (data / "encryption.json").write_text("{}")

    launcher.write("scripts/requirements.txt", "# pins two\nplatformdirs\n")
    release, where = launcher.hold_install(), {"transcript_path": "aardvark.jsonl"}
    launcher.hook("SessionStart", source="startup", cwd="kangaroo", **where)
    launcher.hook("Stop", **where)
    assert [path.name for path in (data / "missed").iterdir()] == ["one"]
    notes = data / "envs" / "two" / "pending_brief"
    assert list(notes.iterdir()) and leaks(["aardvark", "kangaroo", "my app"], notes) == []
    assert not (notes.parent / "unlearned").exists()
    release()
    settle(launcher.home)
    assert "SessionStart startup" in str(launcher.hook("UserPromptSubmit", **where))
    assert launcher.events()[0].items() >= (where | {"project": str(launcher.project)}).items()
    assert has_extra(launcher.cli("status"))
