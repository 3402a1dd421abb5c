"""The disambiguator as a spaCy component: `nlp.add_pipe("sensewright", config={"model": FILE})`.

spaCy imports this entry point for every pipeline, so the disambiguator is imported lazily.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import minibatch

from sensewright.errors import UserError

if TYPE_CHECKING:
    from induction.disambiguation import Label, Model

_SPAN_KEY = "senses"
_MODEL_FILE_NAME = "model.sensewright"


@Language.factory("sensewright", default_config={"model": ""}, assigns=["doc.spans"])
def make_component(nlp: Language, name: str, model: str) -> "SenseLabeller":
    return SenseLabeller(model)


class SenseLabeller:
    """Stores each occurrence in `doc.spans["senses"]`, and its label's details in `span._.sense`."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._model: Model | None = None
        # A saved pipeline contains a copy of the model, so `path` may no longer exist.
        if Path(path).is_file():
            self._model = self.model

    @property
    def model(self) -> "Model":
        from induction.disambiguation import load_model

        if self._model is None:
            if not self._path:
                raise UserError("""'model' is not set. Pass config={"model": "notes.sensewright"}.""")
            self._model = load_model(self._path)
        return self._model

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 1000) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            definitions = {
                (doc_index, start): long_form
                for doc_index, doc in enumerate(batch)
                for start, long_form in _iter_definitions(doc)
            }
            for doc, labels in zip(
                batch, self.model.label_batch([doc.text for doc in batch], definitions), strict=True
            ):
                doc.spans[_SPAN_KEY] = list(_build_spans(doc, labels))
                yield doc

    def to_disk(self, path: Path, exclude: Iterable[str] = ()) -> None:
        from induction.disambiguation import save_model

        Path(path).mkdir(exist_ok=True)
        save_model(self.model, Path(path) / _MODEL_FILE_NAME)

    def from_disk(self, path: Path, exclude: Iterable[str] = ()) -> "SenseLabeller":
        from induction.disambiguation import load_model

        self._model = load_model(Path(path) / _MODEL_FILE_NAME)
        return self


def _iter_definitions(doc: Doc) -> Iterator[tuple[int, str]]:
    """Yield (short form offset, long form) from scispaCy's abbreviation detector, if it ran on `doc`."""
    for short_form in doc._.abbreviations if Doc.has_extension("abbreviations") else ():
        if isinstance(short_form, dict):  # with make_serializable
            yield doc[short_form["short_start"]].idx, short_form["long_text"]
        else:
            yield short_form.start_char, str(short_form._.long_form)


def _build_spans(doc: Doc, labels: "list[Label]") -> Iterator[Span]:
    """Yield spans expanded to whole tokens, such as AD-related. The details keep the term's exact offsets."""
    details = doc.user_data[_SPAN_KEY] = {}
    for label_index, label in enumerate(labels):
        sense = label.sense
        kb_id, key = (sense.concept or sense.id if sense else ""), f"{_SPAN_KEY}-{label_index}"
        span = doc.char_span(label.start, label.end, label.answer, kb_id, alignment_mode="expand", span_id=key)
        assert span is not None
        # Primitive values only, so that DocBin and n_process can serialize them.
        details[key] = {
            "term": label.term,
            "start": label.start,
            "end": label.end,
            "id": sense.id if sense else "",
            "name": sense.name if sense else "",
            "concept": sense.concept if sense else "",
            "p": label.p,
            "reason": label.reason,
            "long_form": label.long_form,
        }
        yield span


Span.set_extension("sense", getter=lambda span: span.doc.user_data.get(_SPAN_KEY, {}).get(span.id_), force=True)
