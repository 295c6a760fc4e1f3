"""Words that turn up in any project, which a small store has too little text to find out."""

from __future__ import annotations

import functools

from rainman_core.text.terms import terms

_WORDS = """
able actually add ahead allow already always another anything app appear apply approach ask
available avoid back bad based better big bit bug build call case cause change check class clean
clear code come command commit complete continue correct could create current data default delete
detail different done easy else end enough ensure error even every everything example exist expect
explain fail failure feature file final find fine first fix follow full function get give go good
great handle happen help hello hey hi idea implement improve include instead issue item keep know
last later least leave less lgtm like line list little load log long look lot main make many maybe
mean merge method miss move much name need never new next nice nothing now number ok okay old one
open option order part pass perfect place plan please point possible pr problem proceed project
proper push put question quick read ready really reason remove replace result return review right
run say see seem set show simple since small something sound start step still stop sure take task
tell test thank thing think time today try two type understand undo update use user value version
wait want way well whether without work write wrong yeah yep yes yet
"""


@functools.cache
def common_terms() -> frozenset[str]:
    return frozenset(terms(_WORDS))
