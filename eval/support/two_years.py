"""A seeded script of two years' use, built from the retrieval sets' real texts."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from eval.support.datasets import Corpus

DAYS = 730
RHYTHMS = {"weekly": 7, "monthly": 30, "quarterly": 90, "yearly": 300}
_FACTS = 240
_CORRECTED = 360
_CORRECTED_IN_SESSIONS = 128
_NOISE_A_DAY = 4

# {new} is the fact with its new value, {was} and {now} are the values, and {topic} is four of its
# words. A model wrote these. The detector was tuned on other wordings, by one who had seen these.
WORDINGS = {
    "restated": [
        "{new}",
        "Scratch my last note. {new}",
        "Checked again this morning: {new}",
        "{new} ({was} was a typo)",
        "After the upgrade it goes like this. {new}",
        "Oops. {new}",
        "{new} Forget {was}.",
        "Latest from the platform team: {new}",
        "My mistake, {new}",
        "{new} - this replaces what we had about {was}",
        "Revised: {new}",
        "Not {was} any more! {new}",
        "Since March: {new}",
        "For the record, the right version is: {new}",
        "{new} I had {was} down, which is out of date.",
        "Hm, that's stale. {new}",
    ],
    "terse": [
        "About {topic}: make that {now}",
        "{topic} - {was} became {now}",
        "It is {now} for {topic}, no longer {was}",
        "We gave up on {was}; {topic} is {now}",
        "s/{was}/{now}/ in the note on {topic}",
        "The {topic} thing? {now} as of yesterday.",
        "{was} => {now} wherever {topic} comes up",
        "Read {now} where I wrote {was} ({topic})",
    ],
}
# These make sense only in answer to the agent.
BARE = [
    "No, {now}.",
    "That's wrong, it is {now}",
    "{now}, not {was}",
    "nope, that changed to {now}",
    "It's {now} now. Try again.",
    "You mean {now}",
    "Not {was}! {now}",
    "that info is old, we're on {now}",
]
SPOKEN = [f"{group}, in a session" for group in (*WORDINGS, "bare")]
RULES = [
    "Never force-push to main",
    "Always run the linter before you commit",
    "Write commit subjects in the imperative",
    "Don't add a dependency without asking me",
    "Keep public APIs backwards compatible within a major version",
    "Use pytest fixtures rather than setup methods",
    "Never log request bodies",
    "Every bug fix needs a regression test",
    "Do not edit generated files by hand",
    "Put a changelog entry in each pull request",
    "Prefer small pull requests to large ones",
    "Close every stream that you open",
]
_VALUE = re.compile(
    r"(?<= )(?:\d[\d.]*\d|\d|[a-z]+(?:[A-Z][a-z]+)+|(?:[A-Z][a-z]+){2,})(?=[ .,]|$)"
)
_SOUNDS_LIKE_A_CORRECTION = re.compile(r"no longer|instead of|rather than|deprecated|switch| now ")


@dataclass(frozen=True)
class Write:
    name: str
    text: str
    trust: str = "user"
    kind: str = "lesson"
    category: str = "note"
    provisional: bool = False
    corrects: str = ""
    spoken: bool = False  # typed in a session, and not given to `add`
    after: tuple[str, ...] = ()  # the request and the reply that come before it


@dataclass(frozen=True)
class Ask:
    """`wanted` answers it, and `outdated` once did. `group` is a rhythm or a sort of wording."""

    text: str
    wanted: str
    group: str
    outdated: str = ""


@dataclass
class Day:
    writes: list[Write] = field(default_factory=list)
    asks: list[Ask] = field(default_factory=list)


class Script:
    def __init__(self, corpora: Sequence[Corpus], seed: int) -> None:
        self.days: defaultdict[int, Day] = defaultdict(Day)
        self._dice = random.Random(seed)
        corpora = [corpus for corpus in corpora if corpus.name == corpus.set_name]
        labelled = {id for c in corpora for q in c.questions["full"] for id in q.relevant}
        texts = sorted(
            {m["content"] for c in corpora for m in c.memories if m["id"] not in labelled}
        )
        self._dice.shuffle(texts)
        self._recurring_facts(corpora)
        self._usable = _sentences_with_a_value(texts[: len(texts) // 2])
        self._names = sorted({v for s in self._usable for v in _VALUE.findall(s) if v[0].isalpha()})
        wordings = [(group, each) for group, listed in WORDINGS.items() for each in listed]
        self._corrected_facts("claim", _CORRECTED, wordings)
        self._noise(texts[len(texts) // 2 :])
        wordings += [("bare", each) for each in BARE]
        spoken = [(f"{group}, in a session", each) for group, each in wordings]
        self._corrected_facts("spoken", _CORRECTED_IN_SESSIONS, spoken)
        for number, text in enumerate(RULES):
            self.days[number * 50].writes.append(
                Write(f"rule{number}", text, category="convention")
            )

    def _asking_days(self, first: int, last: int, gap: int) -> Iterator[int]:
        day = first
        while (day := day + round(gap * self._dice.uniform(0.5, 1.5))) < min(last, DAYS):
            yield day

    def _recurring_facts(self, corpora: Sequence[Corpus]) -> None:
        """A labelled answer is stored, and its real question is asked for up to 500 days."""
        pairs = {}
        for corpus in corpora:
            contents = {memory["id"]: memory["content"] for memory in corpus.memories}
            pairs |= {contents[min(q.relevant)]: q.text for q in corpus.questions["full"]}
        chosen = self._dice.sample(sorted(pairs.items()), min(_FACTS, len(pairs)))
        for number, (text, question) in enumerate(chosen):
            name, born = f"fact{number}", self._dice.randrange(DAYS)
            rhythm = list(RHYTHMS)[number % len(RHYTHMS)]
            category = self._dice.choice(["note", "solution", "failure", "decision"])
            self.days[born].writes.append(Write(name, text, "agent", category=category))
            span = 500 if rhythm == "yearly" else self._dice.randrange(140, 300)
            for day in self._asking_days(born, born + span, RHYTHMS[rhythm]):
                self.days[day].asks.append(Ask(question, name, rhythm))

    def _corrected_facts(self, series: str, count: int, wordings: list[tuple[str, str]]) -> None:
        """A real sentence with a number or a name in it, which is later given another."""
        chosen = self._dice.sample(self._usable, min(count, len(self._usable)))
        self._usable = sorted(set(self._usable) - set(chosen))
        for number, old in enumerate(chosen):
            was = _VALUE.findall(old)[-1]
            now = (
                was + "5"
                if was[0].isdigit()
                else self._dice.choice([n for n in self._names if n != was])
            )
            words = [word for word in re.findall(r"[\w.]*\w", old) if len(word) > 3 and word != was]
            group, wording = wordings[number % len(wordings)]
            new = _VALUE.sub(lambda found, a=was, b=now: b if found[0] == a else found[0], old)
            text = wording.format(new=new, was=was, now=now, topic=self._some(words, 4))
            born = self._dice.randrange(DAYS - 30)
            fixed = min(born + self._dice.randrange(5, 150), DAYS - 20)
            name, trust = f"{series}{number}", self._dice.choice(["user"] * 4 + ["agent"])
            self.days[born].writes.append(Write(name, old))
            correction = Write(f"{name}-new", text, trust, corrects=name)
            if group in SPOKEN:
                # One time in four the user brings it up, with nothing said before.
                is_reply = wording in BARE or number // len(wordings) % 4
                turn = (f"What do we know about {self._some(words, 4)}?", old) if is_reply else ()
                correction = replace(correction, trust="user", spoken=True, after=turn)
            self.days[fixed].writes.append(correction)
            for day in self._asking_days(born, fixed + 100, 30):
                question = self._some(words, 6)
                before, after = (
                    Ask(question, name, "claims"),
                    Ask(question, f"{name}-new", group, name),
                )
                self.days[day].asks.append(before if day < fixed else after)

    def _some(self, words: list[str], count: int) -> str:
        places = self._dice.sample(range(len(words)), min(count, len(words)))
        return " ".join(words[place] for place in sorted(places))

    def _noise(self, texts: list[str]) -> None:
        """One-off texts. Every other day the user notes one that sounds like a correction."""
        tempting = [
            t for t in texts if len(t) < 300 and _SOUNDS_LIKE_A_CORRECTION.search(t.lower())
        ]
        plain = sorted(set(texts) - set(tempting))
        self._dice.shuffle(plain)
        for day in range(DAYS):
            writes = self.days[day].writes
            for place, text in enumerate(plain[day * _NOISE_A_DAY : (day + 1) * _NOISE_A_DAY]):
                kind, trust = (
                    ("episode", "agent") if place else ("lesson", ("user", "agent")[day % 2])
                )
                writes.append(Write(f"noise{day}-{place}", text, trust, kind))
            if day % 2 and tempting:
                writes.append(Write(f"tempting{day}", tempting.pop()))
            if day % 20 == 10 and plain:
                text = plain.pop().split("\n")[0]
                writes.append(Write(f"guess{day}", text, category="convention", provisional=True))


def _sentences_with_a_value(texts: list[str]) -> list[str]:
    sentences = {s.strip() for text in texts for s in re.split(r"\n|(?<=\.) ", text)}
    usable = sorted(s for s in sentences if 7 <= len(s.split()) <= 25 and _VALUE.search(s))
    return [s for s in usable if len(s) < 200 and len(re.findall(r"\b[a-z]{4,}\b", s)) > 4]
