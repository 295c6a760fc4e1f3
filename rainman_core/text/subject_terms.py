"""The search terms that can name a subject, in the languages that people commonly type."""

from __future__ import annotations

from rainman_core.text.common_words import common_terms
from rainman_core.text.terms import terms

# Articles, pronouns, prepositions and auxiliaries. The index keeps them, since few stores hold
# much of any one language, and so cannot tell that they are common.
_FUNCTION_WORDS = """
dont doesnt didnt cant wont isnt im ive thats theres theyre whats pls plz btw tho got gets like
aber alle als auch auf aus bei bitte da dann das dass dem den der des die diese dieser doch du ein
eine einem einen einer er es für gibt habe haben hat ich ihr immer ist ja jetzt kann kein keine mal
man mit nach nein nicht noch nur ob oder schon sein sich sie sind soll sollen über um und uns vom
von vor war warum wenn werden wie wir wird zu zum zur
al como con cuando de del el ella en está están este esta esto ha hay la las le les lo los más muy
para pero por porque que qué se si sí sin son su sus un una uno unos ya
au aux avec ce ces cette dans elle est et il ils je mais même ne nous ont ou où par pas peut plus
pour quand qui sa ses sont sur tout toute une vous ça été être c'est
ao aos com das dos ela ele em essa esse foi isso mas na nas não nos os ou quando seu sua são tem
também uma você che ci degli dei della delle di gli ma nel nella non più questa questo sono è
aan als bij dat een en geen het ik maar met naar niet nog ook op te van voor wel wordt zijn
ale czy dla jak jest już nie od po przez się są tak to tylko że
был всё все его если есть ещё её их когда мне можно надо нет нужно почему только уже чтобы этот
"""
_FUNCTION = frozenset(_FUNCTION_WORDS.split())
_PUNCTUATION = ".,;:!?¿¡()\"'“”„«»"
_PARTICLES = frozenset("的了是在吗嗎呢吧我你这這那个個就也都")


def subject_terms(text: str) -> set[str]:
    words = [word for word in text.split() if word.strip(_PUNCTUATION).lower() not in _FUNCTION]
    return set(filter(_can_name, set(terms(" ".join(words))) - common_terms()))


def _can_name(term: str) -> bool:
    if term.isascii():
        return len(term) > 1 and not term.isdigit()
    # Japanese writes its grammar in hiragana, and Chinese with a few particles.
    return not any("\u3040" <= char <= "\u309f" or char in _PARTICLES for char in term)
