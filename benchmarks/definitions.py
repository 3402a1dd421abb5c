"""Score and time the definition rules beside scispaCy's detector: python -m benchmarks.definitions GOLD

GOLD is the Ab3P gold set as BioC XML, compressed with xz. The rules were tuned on its even half only.
"""

import argparse
import lzma
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree

from induction.expansion.definitions import find_definitions

Pairs = set[tuple[str, str]]


def read_gold(path: Path) -> list[tuple[str, Pairs]]:
    """Return the text of each abstract in `path`, with its (short form, long form) pairs."""
    abstracts = []
    with lzma.open(path) as file:
        for document in ElementTree.parse(file).iter("document"):
            pairs = set()
            for passage in document.iter("passage"):
                forms = {form.get("id"): form.findtext("text", "") for form in passage.iter("annotation")}
                for relation in passage.iter("relation"):
                    roles = {node.get("role"): forms[node.get("refid")] for node in relation.iter("node")}
                    pairs.add((roles["ShortForm"], roles["LongForm"]))
            text = " ".join(passage.findtext("text", "") for passage in document.iter("passage"))
            abstracts.append((text, pairs))
    return abstracts


def compute_precision_recall_f(predicted: list[Pairs], gold: list[Pairs]) -> tuple[float, float, float]:
    true_positives = sum(
        len(predicted_pairs & gold_pairs) for predicted_pairs, gold_pairs in zip(predicted, gold, strict=True)
    )
    precision, recall = (100 * true_positives / sum(map(len, predicted)), 100 * true_positives / sum(map(len, gold)))
    return precision, recall, 2 * precision * recall / (precision + recall)


def detect_with_sensewright(text: str) -> Pairs:
    return {(definition.short_form, definition.long_form) for definition in find_definitions(text)}


def build_scispacy_detector() -> Callable[[str], Pairs]:
    import scispacy.abbreviation  # noqa: F401  (registers the detector)
    import spacy
    from scispacy.custom_tokenizer import combined_rule_tokenizer

    warnings.filterwarnings("ignore", module="scispacy")
    pipeline = spacy.blank("en")
    pipeline.tokenizer = combined_rule_tokenizer(pipeline)
    pipeline.add_pipe("abbreviation_detector")
    return lambda text: {(short.text, short._.long_form.text) for short in pipeline(text)._.abbreviations}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", type=Path)
    texts, gold = map(list, zip(*read_gold(parser.parse_args().gold), strict=True))
    seconds = {}
    print("detector     precision  recall     F  F even  F odd  CPU seconds")
    for name, detect in {"Sensewright": detect_with_sensewright, "scispaCy": build_scispacy_detector()}.items():
        start = time.process_time()
        predicted = [detect(text) for text in texts]
        seconds[name] = time.process_time() - start
        precision, recall, f_score = compute_precision_recall_f(predicted, gold)
        even, odd = (compute_precision_recall_f(predicted[half::2], gold[half::2])[2] for half in (0, 1))
        print(f"{name:<13}{precision:9.1f}{recall:8.1f}{f_score:6.1f}{even:8.1f}{odd:7.1f}{seconds[name]:13.2f}")
    print(f"Sensewright is {seconds['scispaCy'] / seconds['Sensewright']:.0f} times as fast.")


if __name__ == "__main__":
    main()
