"""Stems in languages other than English and Russian, which the tokenizer handles itself.

A query is too short to show its language. So a memory in Polish is also indexed under "@polish"
and under stems such as "polish:faktur", and a query is stemmed in each language that the store has.

A memory's language is told from its letters and small words, and one that shows neither is taken
for English.
"""

from __future__ import annotations

from collections import Counter
from itertools import islice, product

from Stemmer import Stemmer

from rainman_core.system.memo import memoized
from rainman_core.text.stop_words import STOP_WORDS
from rainman_core.text.terms import terms, without_accents

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

MARK = "@"
# For each of Snowball's stemmers: the letters, and then the words, that give the language away.
_SIGNS = {
    "catalan": "àèòç·; amb els les dels per què és són aquest aquesta cal sempre mai",
    "czech": "ěřůčšžý; je jsou se na pro při nebo když vždy nikdy musí před jako ve ze",
    "danish": "æøå; og ikke til af på skal altid aldrig det der er med før efter",
    "dutch": "ë; de het een en van niet voor zijn worden wordt moet altijd nooit met naar bij op",
    "estonian": "õäü; ja ei kui enne pärast alati peab ning või tuleb",
    "finnish": "äö; ja ei että kun aina ennen jälkeen ovat pitää kanssa koskaan vain",
    "french": "éèêàçùœ; le la les des du de un une est sont et pas pour dans avec sur toujours",
    "german": "äöüß; der die das den dem und ist sind nicht mit für von werden wird immer nie ein"
    " eine auf bei vor nach im zu muss",
    "hungarian": "őűáéö; az és nem hogy egy van kell mindig soha előtt után csak",
    "indonesian": "; yang dan di ke dari untuk dengan tidak harus selalu jangan pada sebelum ini",
    "italian": "àèìòù; il lo la le gli di che è sono non per con una della delle nel sempre mai",
    "lithuanian": "ėįųūčšž; ir yra kad su prieš visada niekada reikia turi",
    "norwegian": "æøå; og ikke til av på skal må alltid aldri det er med før etter",
    "polish": "ąćęłńśźżó; w z na nie się jest są że dla przez przed po od zawsze nigdy oraz przy",
    "portuguese": "ãõçêáó; o os de da dos das em um uma não para com que são sempre nunca na",
    "romanian": "ăâîșțşţ; și si nu este sunt pentru cu din pe la de trebuie mereu",
    "serbian": "čćđšžђјљњћџ; je su se na za da ne od pre prije uvek uvijek mora",
    "spanish": "ñáíóú; el la los las de del en un una es son que para por con se y siempre nunca",
    "swedish": "åäö; och inte att är för av på ska måste alltid aldrig med till",
    "turkish": "çğışöü; ve bir bu için ile değil her zaman asla önce sonra olarak icin gerekir",
    "arabic": "اةىلي;",
    "armenian": "աեիոն;",
    "greek": "αεηιοςάέίό;",
    "hindi": "करनसह;",
    "persian": "پچژگکی;",
    "tamil": "கதபமல;",
}
# What Snowball leaves of a common ending, as in Turkish "hatası" and Polish "serwerze".
_LEFTOVERS = {"turkish": "s", "polish": "z"}
_PUNCTUATION = ".,;:!?¿¡()[]*\"'“”„«»…،؟।"
_SHORTEST_STEM = 3
_MOST_LANGUAGES = 3
_WORDS_READ = 200
_ENGLISH_WORDS_PER_SIGN = 2
_MAX_CACHED = 20_000


def language_terms(text: str) -> dict[str, set[str]]:
    """The further terms to index a text under, each with the plain terms that it stands for."""
    if not (languages := languages_of(text)):
        return {}
    return {MARK + language: set() for language in languages} | stems(text, languages)


def stems(text: str, languages: Iterable[str], most: int | None = None) -> dict[str, set[str]]:
    """Each stem of the text's words in these languages, with the plain terms of those words."""
    found: dict[str, set[str]] = {}
    for language, word in islice(product(languages, dict.fromkeys(_words(text))), most):
        for stem in _known_stems(f"{language}:{word}"):
            found.setdefault(stem, set()).update(terms(word))
    return found


def _words(text: str) -> list[str]:
    if not text.isascii():
        import unicodedata

        text = unicodedata.normalize("NFC", text).replace("İ", "i")
    return [word.strip(_PUNCTUATION) for word in text.lower().split()]


def languages_of(text: str) -> list[str]:
    """Those with the most signs, which for a short note may be several. None for English."""
    opening = text[: 10 * _WORDS_READ]
    words = set(opening.lower().split())
    signs = _by_sign().keys() & words
    if not opening.isascii():
        signs |= {f"-{letter}" for letter in set("".join(_words(opening)))} & _by_sign().keys()
    votes = Counter(language for sign in signs for language in _by_sign()[sign])
    most = max(votes.values(), default=0)
    if most * _ENGLISH_WORDS_PER_SIGN <= len(words & STOP_WORDS):
        return []
    return sorted(language for language in votes if votes[language] == most)[:_MOST_LANGUAGES]


_languages_by_sign: dict[str, list[str]] = {}


def _by_sign() -> dict[str, list[str]]:
    """A letter is written "-ą", to tell it from a word of one letter."""
    if not _languages_by_sign:
        for language, signs in _SIGNS.items():
            letters, _, words = signs.partition(";")
            for sign in [*(f"-{letter}" for letter in letters), *words.split()]:
                _languages_by_sign.setdefault(sign, []).append(language)
    return _languages_by_sign


def _stems(marked_word: str) -> tuple[str, ...]:
    language, _, word = marked_word.partition(":")
    is_word = len(terms(word)) == 1 and without_accents(word).isalpha()
    if not is_word or len(word) < _SHORTEST_STEM or language in _by_sign().get(word, ()):
        return ()
    stem = Stemmer(language, 0).stemWord
    found = [stem(word)]
    if language == "turkish":  # "faturalar" gives "fatura", but "fatura" gives "fatur"
        found += [stem(found[0]), stem(found[0].removesuffix("s"))]
    found.append(found[0].removesuffix(_LEFTOVERS.get(language, "")))
    kept = [each for each in found if len(each) >= _SHORTEST_STEM] or [word]
    return tuple(dict.fromkeys(f"{language}:{without_accents(each)}" for each in kept))


_known_stems = memoized(_stems, _MAX_CACHED)
