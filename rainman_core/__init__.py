"""The engine: memories, stores, search and redaction. Internal; `rainman` is the public API.

Each line imports only from those below it:

    service.py                   recall, remember, learn and forget, for every front end
    sync, forget, lifecycle      what changes memories over time
    engine.py                    reading and writing
    write, search, store         merging duplicates; ranking; journals and indexes
    project                      the clock, folders, identity, settings and state files
    redaction, language, shell   secrets; what people say; commands and their errors
    model, memory.py, text, system

These works gave ideas, and the formulas and constants are our own. The details were checked against
other works' bibliographies, not against the papers.

- Episodes apart from lessons: Tulving (1972), Episodic and semantic memory.
- Fix cards: Aamodt and Plaza (1994), Case-based reasoning, AI Communications 7(1).
- Pushing on an error or a file: Tulving and Thomson (1973), Encoding specificity and retrieval
  processes in episodic memory, Psychological Review 80(5).
- The recovery brief: Altmann and Trafton (2002), Memory for goals, Cognitive Science 26(1).
- Trust: Johnson, Hashtroudi and Lindsay (1993), Source monitoring, Psychological Bulletin 114(1).
- store/term_weights.py: Robertson, Zaragoza and Taylor (2004), Simple BM25 extension to multiple
  weighted fields, CIKM.
- text/stemmer.py: Porter (1980), An algorithm for suffix stripping, Program 14(3).
- store/postings.py: Anh and Moffat (2006), Pruned query evaluation using pre-computed impacts,
  SIGIR.
- search/spreading.py: Collins and Loftus (1975), A spreading-activation theory of semantic
  processing, Psychological Review 82(6); Anderson (1974), Retrieval of propositional information
  from long-term memory, Cognitive Psychology 6(4); Howard and Kahana (2002), A distributed
  representation of temporal context, Journal of Mathematical Psychology 46.
- search/activation.py: Anderson and Schooler (1991), Reflections of the environment in memory,
  Psychological Science 2(6).
- search/semantic: Reimers and Gurevych (2019), Sentence-BERT, EMNLP.
- search/working_memory.py: Miller (1956), The magical number seven, plus or minus two,
  Psychological Review 63(2).
- lifecycle/editing.py: Nader, Schafe and LeDoux (2000), Fear memories require protein synthesis in
  the amygdala for reconsolidation after retrieval, Nature 406.
- lifecycle/sleep.py: McClelland, McNaughton and O'Reilly (1995), Why there are complementary
  learning systems in the hippocampus and neocortex, Psychological Review 102(3).
- lifecycle/strength.py: Settles and Meeder (2016), A trainable spaced repetition model for language
  learning, ACL.
- project/staleness.py: Broder (1997), On the resemblance and containment of documents.
"""

__version__ = "0.2.1"
