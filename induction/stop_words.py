"""English function words, listed here so that the web process needs no NLP library."""

STOP_WORDS = frozenset(
    """
    a about above across after again against all almost along also although always am among an and another
    any are around as at be because been before being below between both but by can cannot could did do
    does doing down during each either else etc even ever every few for from further had has have having
    he hence her here hers herself him himself his how however i if in into is it its itself just may me
    might more moreover most much must my myself neither no nor not now of off often on once only onto or
    other others our ours ourselves out over own per rather s same several shall she should since so some
    still such t than that the their theirs them themselves then there thereby therefore these they this
    those though through throughout thus to too toward towards under until up upon us very via was we were
    what when where whereas whether which while who whom whose why will with within without would yet you
    your yours yourself
    """.split()  # noqa: SIM905
)


def is_content_word(word: str) -> bool:
    """Return whether the lower-case `word` is neither a stop word, a single character nor a number."""
    return len(word) > 1 and word not in STOP_WORDS and not word.isdigit()
