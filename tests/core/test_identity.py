"""A project is its repository, wherever and however it is checked out."""

import shutil
from contextlib import closing

from rainman import Rainman
from rainman_core.engine import Engine
from rainman_core.memory import Memory
from rainman_core.project.project import Project
from rainman_core.store import index
from support.projects import git, make_repository


def remember(folder):
    folder.mkdir(parents=True, exist_ok=True)
    memory = Rainman(folder)
    memory.add("The ledger closes at midnight")
    memory.close()


def knows(folder):
    folder.mkdir(parents=True, exist_ok=True)
    return bool(Rainman(folder).recall("ledger", track=False))


def test_subfolders_and_worktrees_share_and_the_work_tree_stays_clean(repo, tmp_path):
    remember(repo / "automation")
    git(repo, "worktree", "add", "-q", tmp_path / "other", "-b", "other")
    assert knows(repo) and knows(repo / "automation") and knows(tmp_path / "other" / "deep")
    assert git(repo, "status", "--porcelain") == ""


def test_a_subfolders_memories_outlast_an_upgrade_that_changes_the_index(repo, monkeypatch):
    remember(repo / "automation")
    monkeypatch.setattr(index, "VERSION", "next")
    assert knows(repo) and knows(repo / "automation")


def test_the_placeholder_of_a_reftable_repository_is_no_branch(repo):
    (repo / ".git" / "HEAD").write_text("ref: refs/heads/.invalid\n")
    assert Project(repo).branch() == ""


def test_memories_follow_a_move_and_a_new_origin(repo, tmp_path):
    git(repo, "remote", "add", "origin", "https://example.com/a/shop.git")
    remember(repo)
    moved = repo.rename(tmp_path / "moved")
    git(moved, "remote", "set-url", "origin", "https://example.com/b/store.git")
    assert knows(moved)
    assert not knows(make_repository(repo))


def test_a_fresh_clone_reconnects_by_origin_and_no_credential_is_kept(repo, tmp_path, home):
    git(repo, "remote", "add", "origin", "https://dev:opensesame@example.com/a/shop.git")
    remember(repo)
    shutil.move(repo, tmp_path / "gone")
    clone = make_repository(tmp_path / "clone")
    git(clone, "remote", "add", "origin", "git@example.com:a/shop")
    assert knows(clone)
    assert "opensesame" not in (home / "rainman" / "data" / "registry.jsonl").read_text()


def test_look_alike_folders_share_nothing(tmp_path):
    remember(make_repository(tmp_path / "work" / "app"))
    remember(tmp_path / "a-b" / "c")
    assert not knows(make_repository(tmp_path / "personal" / "app"))
    assert not knows(tmp_path / "a" / "b-c")


def test_git_init_adopts_a_plain_folders_memories(tmp_path):
    remember(tmp_path / "plain")
    assert knows(make_repository(tmp_path / "plain"))
    Rainman(tmp_path / "plain").add("A first write in the repository")
    assert knows((tmp_path / "plain") / "sub") and (tmp_path / "plain/.git/rainman-id").exists()


def test_a_repository_of_dotfiles_does_not_join_the_folders_below_it(home):
    make_repository(home)
    remember(home / "one")
    assert not knows(home / "two")


def test_reading_leaves_no_mark_on_a_repository(repo):
    assert not knows(repo)
    assert not (repo / ".git" / "rainman-id").exists()


def clone(folder, origin):
    git(make_repository(folder), "remote", "add", "origin", f"https://example.com/{origin}")
    return folder


def move_origin(folder, origin):
    git(folder, "remote", "set-url", "origin", f"https://example.com/{origin}")


def texts(folder, add=None):
    with closing(Engine(folder)) as engine:
        if add:
            engine.add(Memory(add))
        return {memory.content for memory in engine.select()}


def test_two_apps_from_one_starter_part_with_all_that_they_had(tmp_path):
    shop, blog, second = (clone(tmp_path / name, "kit/starter") for name in ("shop", "blog", "b2"))
    for each in (shop, blog, second):
        texts(each, add="Common")
    move_origin(shop, "me/shop")
    move_origin(blog, "me/blog")
    move_origin(second, "me/blog")
    assert texts(shop, add="Prices") == {"Common", "Prices"}
    assert texts(blog, add="Posts") == {"Common", "Posts"}
    texts(shop, add="Refunds")
    assert {"Common", "Posts"} <= texts(blog) == texts(second)
    assert "Refunds" not in texts(blog) and "Posts" not in texts(shop)
    assert texts(clone(tmp_path / "again", "me/blog")) == texts(blog)


def test_the_next_app_from_a_starter_begins_empty(tmp_path):
    shop = clone(tmp_path / "shop", "kit/starter")
    texts(shop, add="Prices")
    move_origin(shop, "me/shop")
    assert texts(clone(tmp_path / "blog", "kit/starter"), add="Posts") == {"Posts"}
    assert texts(shop) == {"Prices"}


def test_a_fork_goes_on_sharing(tmp_path):
    one, other = clone(tmp_path / "one", "acme/shop"), clone(tmp_path / "other", "acme/shop")
    texts(one, add="Prices"), texts(other, add="Refunds")
    move_origin(other, "me/shop")
    assert texts(other, add="Taxes") == texts(one) == {"Prices", "Refunds", "Taxes"}
