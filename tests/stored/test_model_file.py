"""`model_format_1.json` is what `lrs analyze` 0.2.0 wrote for Heart, with the concept 2."""

import json
from pathlib import Path

import numpy as np

import lrs
from lrs.estimators import ThreeWayClassifier

FILE = Path(__file__).with_name("model_format_1.json")


def test_it_opens_and_sends_its_training_rows_to_the_rules_that_counted_them():
    model, heart = ThreeWayClassifier.load(FILE), lrs.load_dataset("heart")
    stored = json.loads(FILE.read_bytes())["model"]
    rule = model.explain(heart.to_frame())["rule"] - 1
    counts = np.zeros_like(stored["counts"])
    np.add.at(counts, (rule, heart.labels), 1)
    assert counts.tolist() == stored["counts"]
    assert np.array_equal(
        model.predict_proba(heart.to_frame()), np.take(stored["estimates"], rule, 0)
    )
