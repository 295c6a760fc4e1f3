import pytest

from rainman_core.search.excerpts import excerpt

MEMORIES = {
    "host": "The replica on db-02 lags at night",
    "other-host": "The primary on db-01 is fine",
    "path": "Routes are registered in src/app.py",
    "cpp": "The parser is written in C++",
    "c": "The driver is written in C",
    "remove": "Never run rm -rf in the uploads folder",
    "name": "getUserById caches roles",
    "chinese": "连接数据库时缓存会失效",
    "japanese": "デプロイの前にテストを実行する",
    "korean": "데이터베이스를 백업한다",
    "french": "Le déploiement échoue sans clé",
    "russian": "Ошибка миграции базы данных",
    "cluster": "Kubernetes needs authentication before a migration",
}


@pytest.mark.parametrize(
    "pairs",
    [
        {"db-02": "host", "src/app.py": "path", "app.py": "path", "C++": "cpp", "rm -rf": "remove"},
        {"getUserById": "name", "getuserbyid": "name", "user by id": "name"},
        {"缓存": "chinese", "库": "chinese", "テスト": "japanese", "데이터베이스": "korean"},
        {"deploiement": "french", "ошибки миграций": "russian", "мигарции": "russian"},
        dict.fromkeys(["kuberntes", "kubernetse", "migraiton", "autentication"], "cluster"),
        dict.fromkeys(["kubrenetis", "auth"], "cluster") | {"déploi": "french"},
        {"cubernetes": "cluster", "ubernetes": "cluster", "get_usr_by_id": "name"},
    ],
    ids=[
        "symbols",
        "identifiers",
        "unspaced",
        "alphabets",
        "one slip",
        "two slips, beginning",
        "first",
    ],
)
def test_a_memory_is_found_however_it_is_asked_for(store, ask, pairs):
    store(**MEMORIES)
    assert {query: ask(query)[:1] for query in pairs} == {q: [id] for q, id in pairs.items()}


def test_search_syntax_and_odd_text_find_nothing_and_raise_nothing(store, ask):
    store(**MEMORIES)
    for query in ['"open', "(", "NOT", "", "a:b*", "x NEAR y", "^", "\0", "\ud800", "'" * 50_000]:
        assert ask(query) == []


def test_a_guess_is_told_and_never_replaces_a_word_that_exists(engine, store, ask):
    store(docker="Docker needs more memory", locker="The locker code changed", car="A cart test")
    assert ask("locker") == ["locker"]
    assert ask("card") == ask("rocker") == []
    assert ask("dokcer", forgiving=False) == []
    assert engine.recall("dokcer")[0].explain["guesses"] == {"dokcer": "docker"}


def test_a_long_memory_is_shown_from_the_sentence_that_matches(engine, store):
    filler = "The pool was looked at and nothing came of it. " * 30
    store(long=f"{filler}Then pgbouncer broke the pool. {filler}")
    shown = engine.recall("pgbouncer pool")[0].excerpt(120)
    assert shown.startswith("…Then pgbouncer broke the pool.")
    assert shown.endswith("…")


@pytest.mark.parametrize("text", ["word " * 99 + "缓存 end", "字" * 300 + "缓存" + "字" * 300])
def test_an_excerpt_keeps_to_its_size_and_holds_the_match(text):
    for size in range(120):
        shown = excerpt(text, {"缓存": 1.0}, size)
        assert len(shown) <= size
        assert size < 40 or "缓存" in shown
