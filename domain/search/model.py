"""A sentence-embedding model in ONNX, from Hugging Face or a folder."""

import os
from collections.abc import Callable
from functools import partial
from hashlib import file_digest
from pathlib import Path

from domain.ids import digest

# Each library reads its switch as it is imported, so they are imported late, and only here.
os.environ.update(
    ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_PROGRESS_BARS="1"
)

_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_MOST_TOKENS = 256
_LETTERS_A_TOKEN = 4  # a word that it cuts up more finely is one that it has hardly met


class Model:
    """Safe to share between threads."""

    def __init__(self, source: str) -> None:
        """Blocks, and may download."""
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        onnxruntime.disable_telemetry_events()
        weights, tokenizer = _find_files(source)
        self.key = digest(_hash_of(weights), _hash_of(tokenizer))[:12]
        spec = Tokenizer.from_file(str(tokenizer))
        spec.padding, spec.truncation = None, Truncation(_MOST_TOKENS)
        self._tokenizer = spec.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        self._inputs = [one.name for one in self._session.get_inputs()]
        self.embed("A model that cannot do this has not loaded.")

    def embed(self, text: str) -> list[float]:
        """Of length 1. In a batch, quantisation would let one text alter another's vector."""
        import numpy

        encoding = self._tokenizer.encode(text)
        offered = {
            "input_ids": encoding.ids,
            "attention_mask": encoding.attention_mask,
            "token_type_ids": encoding.type_ids,
        }
        given = {name: numpy.array([offered[name]], numpy.int64) for name in self._inputs}
        [tokens] = self._session.run(None, given)[0]
        mean = tokens.mean(axis=0)
        return list((mean / numpy.linalg.norm(mean)).tolist())

    def knows(self, word: str) -> bool:
        ids = self._tokenizer.encode(word, add_special_tokens=False).ids
        is_spellable = word.isalpha() and bool(self._tokenizer.decode(ids))
        return is_spellable and len(ids) <= 1 + len(word) // _LETTERS_A_TOKEN


def _find_files(source: str) -> tuple[Path, Path]:
    """A model that is in the cache needs no network, and does not change under its vectors."""
    if Path(source).is_dir():
        return _files(lambda name: Path(source, name).resolve(strict=True), FileNotFoundError)
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import LocalEntryNotFoundError, RemoteEntryNotFoundError

    fetch = partial(hf_hub_download, source)
    try:
        return _files(partial(fetch, local_files_only=True), LocalEntryNotFoundError)
    except FileNotFoundError:
        return _files(fetch, RemoteEntryNotFoundError)


def _files(fetch: Callable[[str], object], absent: type[Exception]) -> tuple[Path, Path]:
    tokenizer = Path(str(fetch(_TOKENIZER)))
    for name in _WEIGHTS:
        try:
            return Path(str(fetch(name))), tokenizer
        except absent:
            continue
    raise FileNotFoundError(f"the model has none of {', '.join(_WEIGHTS)}")


def _hash_of(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()
