"""Text as the stems of its words, so that `renewals` finds `renewed`. The rules are English."""

import re
import threading

from Stemmer import Stemmer

from domain.search.words import IDEOGRAPHS, words_of

_FUNCTION_WORDS = """a about after again all also am an and any are as at be because been before
being both but by can cant could did didnt do does doesnt doing dont during each for from had has
have having he her here him his how i if im in into is isnt it its just me my no nor not of on once
only or other our out over own she should so some such than that the their them then there these
they this those through to too under until up us very was we were what whats when where which while
who whom whose why will with would you your"""
_IGNORED = frozenset(_FUNCTION_WORDS.split())
_WRITTEN_WORD = re.compile(rf"[{IDEOGRAPHS}]|\w+")


class _OfThread(threading.local):
    def __init__(self) -> None:
        self.stemmer = Stemmer("english")


_own = _OfThread()


def telling_words(text: str) -> list[str]:
    """As they are written."""
    return [word for word in _WRITTEN_WORD.findall(text) if stems_of(word)]


def stems_of(text: str) -> list[str]:
    return list(_own.stemmer.stemWords([one for one in words_of(text) if one not in _IGNORED]))
