"""Words that say nothing about a topic. Negations are among them, so terms do not carry meaning."""

# One string, because a literal of this many items would fill the page.
_WORDS = """
a about above after again against all also am an and any are aren't as at be because been before
being below between both but by can can't cannot could couldn't did didn't do does doesn't doing
don't down during each few for from further had hadn't has hasn't have haven't having he her here
hers herself him himself his how i i'd i'll i'm i've if in into is isn't it its itself just let me
might more most must my myself no nor not of off on once only or other our ours ourselves out over
own same shall she should shouldn't so some such than that the their theirs them themselves then
there these they they're they've this those through to too under until up us very was wasn't we
we'd we'll we're we've were weren't what when where which while who whom why will with won't would
wouldn't you you'd you'll you're you've your yours yourself yourselves
а бы был была было в во вы да для до же за и из или к как ли мы на не но о об он она они от по при
с со так то у что это я
"""
STOP_WORDS = frozenset(_WORDS.split())
