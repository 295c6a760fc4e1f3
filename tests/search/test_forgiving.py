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


def test_a_numbered_name_is_found_with_or_without_its_hyphen(store, ask):
    store(**MEMORIES, worker="Restart eu-worker-7 first", queue="The broker is mq03")
    assert ask("db02") == ask("DB02")[:1] == ["host"]
    assert ask("worker7") == ["worker"]
    assert ask("mq-03") == ["queue"]


@pytest.mark.parametrize(
    ("note", "queries"),
    [
        ("Faktury zaokrąglamy w dół", ["faktura", "fakturach", "o fakturze"]),
        ("Kopie baz trzymamy na serwerze", ["bazy", "serwery", "kopiach"]),
        ("Faturaların tutarı aşağı yuvarlanır", ["fatura", "faturası", "tutarlar"]),
        ("İade hatası kuyrukta bekliyor", ["hatalar", "kuyruğu", "iadeler"]),
        ("Die Rechnungen werden abgerundet", ["Rechnung"]),
        ("Las migraciones se ejecutan de noche", ["migración", "ejecutar"]),
        ("Laskujen summat pyöristetään alas", ["lasku", "summa"]),
        ("Τα τιμολόγια στρογγυλοποιούνται", ["τιμολογίων"]),
    ],
)
def test_word_endings_match_in_other_languages(store, ask, note, queries):
    store(**MEMORIES, note=note)
    assert {query: ask(query, forgiving=False) for query in queries} == {
        query: ["note"] for query in queries
    }


def test_a_word_counts_once_and_english_notes_keep_their_own_stems(engine, store, ask):
    store(polish="Redis trzyma sesje w pamięci", english="Redis keeps sessions warm today")
    store(mode="The mod is loaded by the game")
    assert [list(hit.explain["terms"]) for hit in engine.recall("redis")] == [["redi"]] * 2
    assert ask("moda", forgiving=False) == []  # whose Polish stem is "mod"


def test_other_ways_to_write_a_word_match(store, ask):
    store(joined="The namenode restarts", color="Colors are cached", other="The node has a name")
    store(long="The proxy configuration moved", short="The config is old", bare="The proxy moved")
    assert "joined" in ask("name node")
    assert ask("colours", forgiving=True)[:1] == ["color"]
    found = ask("proxy config")
    assert found.index("long") < found.index("bare")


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


def test_a_foreign_word_in_an_english_question_matches_by_its_stem(store, ask):
    store(**MEMORIES, note="Faktury zaokrąglamy w dół")
    assert ask("what is the rounding rule that we apply to a faktura total")[:1] == ["note"]
