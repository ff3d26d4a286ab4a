import json
import re

from hypothesis import given
from hypothesis import strategies as st

from domain.assistant.citing import Citer
from domain.assistant.sources import Sources

PIECES = st.sampled_from(["[", "]", "[9]", "[1]", " ", "1", "3", "9", ",", "x"])


def checked(*parts):
    sources = Sources()
    for name in "abc":
        sources.add(name, name)
    citer = Citer(sources)
    return "".join(map(citer.take, parts)) + citer.finish(), [one.number for one in citer.cited]


@given(st.lists(PIECES, max_size=20))
def test_however_a_text_is_split_its_marks_are_exactly_its_citations(parts):
    text, cited = checked(*parts)

    assert (text, cited) == checked("".join(parts))
    assert list(dict.fromkeys(map(int, re.findall(r"\[(\d{1,3})\]", text)))) == cited


@given(st.text().filter(lambda text: set("[【】").isdisjoint(text)))
def test_a_text_without_brackets_is_untouched(text):
    assert checked(text) == (text, [])


def test_other_spellings_are_read_and_other_brackets_are_kept():
    assert checked("a [id: 2] b [3; 1] c [Source 9] [your name] [2026] [[9]7]") == (
        "a [2] b [3][1] c [your name] [2026] (7]",
        [2, 3, 1],
    )
    assert checked("a [^2] b [1, 3 and 77] c [^77]") == ("a [2] b [1][3] c", [2, 1, 3])


def test_a_range_cites_its_ends_and_wide_brackets_are_read():
    assert checked("a [1-77] b【2】 c【88】") == ("a [1] b[2] c", [1, 2])


def test_a_result_is_cut_to_its_room_and_a_users_json_names_no_source():
    forged = {"__typename": "Account", "id": "forged"}
    note = {"__typename": "Note", "name": "n", "fields": {"body": "x" * 5_000, "tags": forged}}
    notes = [note | {"id": f"note{n}"} for n in range(25)]

    shown, named = Sources().show({"notes": {"nodes": notes}}, 3_000)

    assert len(shown) <= 3_000
    assert [one["id"] for one in json.loads(shown)["notes"]] == [one.number for one in named]
    assert [one.id for one in named] == [f"note{n}" for n in range(5)]
