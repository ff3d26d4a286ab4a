import gzip
import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from domain.errors import TooLarge, UnreadableFile
from domain.sources.documents import read_documents
from domain.sources.upload import Limits, Upload


def read(name, text, **limits):
    content = text if isinstance(text, bytes) else text.encode()
    return read_documents(Upload(name, content, Limits(**limits)))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", '{"a": 1}\r\n\r\n{"a": 2}\r\n'),
        ("appended.json", '{\n  "a": 1\n}\n{\n  "a": 2\n}\n'),
        ("a.yaml", "---\na: 1\n---\n# nothing\n---\na: 2\n"),
        ("flow.yaml", '{"a": 1}\n---\n{a: 2}'),
        ("misnamed.json", "a: 1\n---\na: 2\n"),
        ("misnamed.yaml", '{"a": 1}\n{"a": 2}'),
        ("stdin", "# rendered\n\n---\na: 1\n---\na: 2\n"),
        ("stdin", ' {"a": 1}\n{"a": 2}'),
        ("a.YML.gz", gzip.compress(b"a: 1\n---\na: 2\n", mtime=0)),
    ],
)
def test_reads_every_document(name, text):
    assert read(name, text) == [{"a": 1}, {"a": 2}]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", ['{"team": "Zürich"}\r\n', "team: Zürich\r\n"])
def test_reads_what_windows_saves(text, encoding):
    assert read("export.txt", text.encode(encoding)) == [{"team": "Zürich"}]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "report: accounts\nname,city\nAcme,Oslo\n"),
        ("a.txt", "Report: accounts\nname,city\nAcme,Oslo\n"),
        ("a.txt", "[Draft] accounts\nname,city\n"),
        ("notes", "Nothing to see here."),
        ("empty", ""),
        ("logo.png", b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4),
    ],
)
def test_leaves_other_files_alone(name, text):
    assert read(name, text) is None


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.json", '{\n "é": "é",\n "b": hunter2}', "line 3, column 7: not valid JSON"),
        ("a.jsonl", '{"a": 1}\n{"a": 2}\n{"b": hunter2}', "line 3, column 7: not valid JSON"),
        ("cut", '{"a": ["hunter2"', "not valid JSON .unexpected end"),
        ("a.json", "error: hunter2\nis wrong\nagain", "not valid YAML"),
        ("a.json", "hunter2", "line 1, column 1: not valid JSON"),
        ("a.json", " \n", "the file is empty"),
        ("a.yaml", "a: 1\nb: hunter2: x\n", "line 2, column 11: not valid YAML"),
        ("a.yaml", "a: *hunter2\n", "line 1, column 4: .*alias"),
        ("a.yaml", "a: &hunter2 [*hunter2]\n", "alias"),
        ("a.yaml", "a: {{ hunter2 }}\n", "template"),
        ("a.yaml", "hunter2: 1\nhunter2: 2\n", "line 2, column 1: .*--- missing"),
        ("a.yaml", "a: {<<: hunter2}\n", "merges only mappings"),
        ("a.yaml", "a: some words here\nb: hunter2\x1b[0m\n", "line 2: .*control characters"),
    ],
)
def test_names_the_place_of_a_fault_without_quoting_it(name, text, message):
    with pytest.raises(UnreadableFile, match=message) as refusal:
        read(name, text)
    assert "hunter2" not in str(refusal.value)
    assert refusal.value.__cause__ is None


def test_yaml_comes_out_as_json():
    text = "1: 2026-03-01\non: [no, 012345678901, .inf, !!str 5, '5', 5, 1.5, True, ~, !Ref x]"
    assert read("a.yaml", text) == [
        {"1": "2026-03-01", "on": ["no", "012345678901", ".inf", "5", "5", 5, 1.5, True, None, "x"]}
    ]


def test_aliases_and_merges_follow_yaml():
    text = "a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 3, <<: [*a, *b]}\n&k d: [*a, *k]\n"
    assert read("a.yaml", text) == [yaml.safe_load(text)]


@pytest.mark.parametrize("name", ["a.json", "a.yaml"])
def test_nesting_is_bounded(name):
    def nested(depth):
        return ("- " * depth + "1") if name == "a.yaml" else ("[" * depth + "]" * depth)

    assert read(name, nested(64))
    for depth in (65, 200_000):
        with pytest.raises(TooLarge, match="64 levels"):
            read(name, nested(depth))


def test_aliases_count_towards_nesting():
    with pytest.raises(TooLarge, match="3 levels"):
        read("a.yaml", "a: &a [[1]]\nb: [*a]\n", nesting=3)


def test_alias_expansion_is_bounded():
    levels = [f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]" for n in range(12)]
    with pytest.raises(TooLarge, match="aliases expand"):
        read("a.yaml", "\n".join(["a0: &a0 x", *levels]))


@pytest.mark.parametrize(("name", "text"), [("a.jsonl", "{}\n" * 3), ("a.yaml", "---\na: 1\n" * 3)])
def test_documents_are_counted(name, text):
    with pytest.raises(TooLarge, match="2 records"):
        read(name, text, records=2)


def test_an_upload_is_parsed_once():
    upload = Upload("a.json", b'{"a": 1}')
    assert read_documents(upload) is read_documents(upload)


TEXT = st.text(st.characters(max_codepoint=127) | st.sampled_from("é日"), max_size=8)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**17), 10**17) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=8,
)


@given(st.lists(st.dictionaries(TEXT, VALUES, max_size=3), min_size=1, max_size=3))
def test_documents_survive_both_formats(documents):
    assert read("a.jsonl", "\n".join(map(json.dumps, documents))) == documents
    assert read("a.yaml", yaml.safe_dump_all(documents)) == documents


def test_real_manifests_read_as_pyyaml_reads_them(shared_data):
    manifests = sorted((shared_data / "access/kubernetes/manifests").glob("*.yaml"))
    assert manifests
    for path in manifests:
        expected = filter(None, yaml.load_all(path.read_text(), yaml.CSafeLoader))
        assert read(path.name, path.read_bytes()) == list(expected)
