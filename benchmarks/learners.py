"""The rule list's peers: Weka's JRip, and scikit-learn's tree, tuned and calibrated.

Each takes the training rows and the test rows. JRip needs Debian's ``weka``, or ``WEKA_JAR``.
Set ``LRS_PEER_CACHE`` to a folder to keep their answers from one run to the next.
"""

import os
import re
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import joblib
import numpy as np
import pandas as pd
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold
from sklearn.tree import DecisionTreeClassifier

WEKA = os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar")
LEAVES = (2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 1024)
cached = joblib.Memory(os.environ.get("LRS_PEER_CACHE"), verbose=0).cache


def write_arff(path, X, y, rows):
    """These rows for Weka. Columns and categories are numbered, so that nothing needs quoting."""
    lines, columns = ["@relation table"], {}
    for at, values in enumerate([*(X[name] for name in X), pd.Series(y).astype(str)]):
        if pd.api.types.is_numeric_dtype(values):
            columns[at], kind = values.to_numpy(float), "numeric"
        else:
            codes, levels = pd.factorize(values, sort=True)
            columns[at] = pd.Series(codes, dtype="Int64").where(codes >= 0)
            kind = "{" + ",".join(map(str, range(len(levels)))) + "}"
        lines.append(f"@attribute a{at} {kind}")
    data = pd.DataFrame(columns).iloc[rows].to_csv(index=False, header=False, na_rep="?")
    path.write_text("\n".join([*lines, "@data", data]))


@cached
def jrip(X, y, train, test):
    """How many test rows JRip gets right with its defaults, and how many conditions it has."""
    with TemporaryDirectory() as folder:
        write_arff(learnt := Path(folder, "train.arff"), X, y, train)
        write_arff(tested := Path(folder, "test.arff"), X, y, test)
        command = ["java", "-XX:+UseSerialGC", "-cp", WEKA, "weka.classifiers.rules.JRip"]
        text = subprocess.check_output([*command, "-v", "-t", learnt, "-T", tested], text=True)
    right = re.search(r"Correctly Classified Instances\s+(\d+)", text)
    return int(right[1]), len(re.findall(r"\(a\d+ [<>]?= ", text))


def _tree(leaves):
    return DecisionTreeClassifier(criterion="entropy", max_leaf_nodes=leaves, random_state=0)


def _at_each_size(X, y, train, test):
    """The test rows' class shares under each number of `LEAVES`, from one fit.

    The tree grows best first and numbers its nodes as it goes, so its first 2L - 1 nodes are the
    tree of L leaves.
    """
    tree = _tree(LEAVES[-1]).fit(X[train], y[train])
    paths, shares = tree.decision_path(X[test]), np.zeros((tree.tree_.node_count, y.max() + 1))
    shares[:, tree.classes_] = tree.tree_.value[:, 0]
    for leaves in LEAVES:
        nodes = np.where(paths.indices < 2 * leaves - 1, paths.indices, 0)
        yield shares[np.maximum.reduceat(nodes, paths.indptr[:-1])]


@cached
def trees(X, y, train, test):
    """The test rows' class shares and the conditions of three trees, sized by three inner folds.

    One is sized for accuracy and one for the AUC of the rarest class. The third is the first,
    with its shares calibrated out of fold by isotonic regression.
    """
    X = pd.get_dummies(X).to_numpy(np.float32)
    rare, inner = np.bincount(y).argmin(), StratifiedKFold(3, shuffle=True, random_state=0)
    right, area = np.zeros((2, len(LEAVES)))
    for learnt, held in inner.split(train, y[train]):
        truth = y[train[held]]
        for at, shares in enumerate(_at_each_size(X, y, train[learnt], train[held])):
            right[at] += (shares.argmax(axis=1) == truth).sum()
            area[at] += roc_auc_score(truth == rare, shares[:, rare]) if rare in truth else 0

    found = {}
    for name, score in {"tree": right, "tree for AUC": area}.items():
        tree = _tree(LEAVES[score.argmax()]).fit(X[train], y[train])
        found[name] = tree.predict_proba(X[test]), tree.get_n_leaves() - 1
    tree = CalibratedClassifierCV(
        _tree(LEAVES[right.argmax()]), method="isotonic", cv=inner, ensemble=False
    )
    found["calibrated tree"] = tree.fit(X[train], y[train]).predict_proba(X[test]), found["tree"][1]
    return found
