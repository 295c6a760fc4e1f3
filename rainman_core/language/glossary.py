"""The few words that frame an order, put into English so that one set of judges reads them all.

    in_english("benutze ab jetzt niemals npm") == "from now on, never use npm"

This is no translation: what the order is about stays as it was typed.
"""

from __future__ import annotations

import re
from functools import lru_cache

from rainman_core.system.patterns import pattern

# Whole words, in lower case; then, after a space, those of scripts that have no spaces.
_WORDS = {
    "from_now_on": r"ab.(?:jetzt|sofort)|von.nun.an|künftig|désormais|dorénavant|voortaan|od.teraz"
    r"|[aà].partir.de.(?:maintenant|a[hg]ora)|de.ahora.en.adelante|daqui.pa?ra.frente"
    r"|d'ora.in.(?:poi|avanti)|отныне|впредь"
    r" 今後は|これからは|[从從][现現]在(?:[开開]始|起)|[以之][后後](?:都|每次)|앞으로는",
    "still": r"immer.(?:noch|wieder)|noch.immer|toujours.(?:pas|rien|l[ea].même)",
    "always": r"immer|stets|toujours|siempre|sempre|altijd|zawsze|всегда"
    r" 每次|一律|[总總]是|永[远遠]|常に|いつも|必ず|항상",
    "never": r"niemals|jamais|nunca|nooit|nigdy|никогда 절대",
    "avoid": r"vermeide|évite|evita 不[要能]|ないで(?!す)|やめて|지.?마",
    "not": r"nicht|nie|kein(?:e[mnr]?)?|pas|não|niet|geen|не",
    "instead_of": r"(?:an)?statt|au.lieu.de|e[nm].(?:vez|lugar).de|invece.di|вместо 而不是",
    "must": r"soll\w{0,4}|muss\w?|müssen|de[bv]e[mns]?|doi[st]|faut|долж\w{2}|нужно|надо"
    r" 必[须須]|[应應][该該]|べき|해야",
    "use": r"(?:be)?nutze?|verwende|utili[sz][ea]z?|(?<!the.)usa|gebruik|używaj|используй(?:те)?"
    r" 使用|使[っわ]て?|사용",
    "answer": r"antworte|réponds|répondez|respond[ea]|rispondi|отвечай(?:те)? 回答|答えて",
    "this_session": r"(?:diese[rm]?|cette|[dn]?es[st][ae]|quest[ao]|deze|этой)."
    r"(?:sitzung|se[sz]{1,2}i?[oóã]\w{0,2}|chat|conversa\w{0,4}|unterhaltung|gespräch|сессии)"
    r" この(?:セッション|会話)|(?:本|[这這])[次个個](?:[会會对對][话話])|이번.?세션",
    "today": r"heute|aujourd'hui|hoy|hoje|oggi|vandaag|сегодня 今日は|今天",
    "all_projects": r"(?:allen?|jedem|todos|tous|tutti)(?:\s\w{1,7}){0,2}\s"
    r"(?:proje[ckt]|proyect|proget)\w{1,4}|всех(?:.моих)?.проект\w+"
    r" (?:所有|每[个個]|全部).{0,3}(?:项目|專案)"
    r"|(?:すべて|全て?|どの)の?プロジェクト|모든.프로젝트",
    "english": r"englisch|anglais|ingl[eéê]se?|по-английски 英[語语文]",
    "german": r"deutsch|allemand|alem[aáã][no]",
    "french": r"französisch|français|franc[eéê]se?",
    "spanish": r"spanisch|espa(?:ñol|gnol|nhol)",
    "portuguese": r"portugu[eéê]s",
    "italian": r"italiano",
    "russian": r"по-русски|русском",
    "japanese": r"japanisch 日本語",
    "chinese": r"chinesisch 中文",
}
LANGUAGES = tuple(_WORDS)[tuple(_WORDS).index("english") :]
_FOREIGN = pattern(
    "|".join(
        rf"(?P<{english}>\b(?:{spaced})\b{f'|{unspaced}' if unspaced else ''})"
        for english, (spaced, _, unspaced) in ((k, v.partition(" ")) for k, v in _WORDS.items())
    )
)
# Beside one of those, these only join the words.
_JOINING = pattern(
    r"\bn'|\b(?:ne|bitte|mir|mich|moi|auf|en|em|de[mnr]|die|das|l[ae]s?|el|mehr|plus)\b"
    r"|[\u3040-\u309f]+|[请請用]"
)
_CLAUSE_END = pattern(r"([,;:.!?](?:\s|$)|[，、。]| (?:und|et|y|e|sondern|mais|sino) )")
_FROM_NOW_ON = "from now on"
_DENIAL = pattern(r"\b(?:never|avoid|not)\b")


@lru_cache(maxsize=256)
def in_english(text: str) -> str:
    """In lower case. A text with none of the words comes back as it is."""
    glossed, count = _FOREIGN.subn(_english, text.lower().replace("’", "'"))
    if not count:
        return text
    parts = _CLAUSE_END.split(glossed)
    parts[::2] = (_reordered(_JOINING.sub(" ", clause)) for clause in parts[::2])
    parts[1::2] = (joint if joint.strip() in ".!?" else ", " for joint in parts[1::2])
    return "".join(parts).strip()


def _english(found: re.Match[str]) -> str:
    return f" {found.lastgroup} ".replace("_", " ")


def _reordered(clause: str) -> str:
    """In English a denial comes before all that it denies, and "from now on" before that."""
    opening = [f"{_FROM_NOW_ON},"] * (_FROM_NOW_ON in clause) + _DENIAL.findall(clause)[:1]
    rest = _DENIAL.sub("", clause).replace(_FROM_NOW_ON, "").replace("- ", " ")
    return " ".join(opening + rest.split())
