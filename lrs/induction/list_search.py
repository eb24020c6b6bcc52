"""The search for a short rule list, on binned rows."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lrs._engine import rule_scores

T = {
    "prior": 1.0,
    "a": 0.5,
    "b": 0.0,
    "c": 0.3,
    "d": 0.3,
    "rounds": (4, 30, 2),
    "lenient": 1.0,
    "patience": 10,
    "toll": 3,
    "hope": 2,
    "passes": 2,
}
MOST_RULES = 200
MOST_CONDITIONS = 8


class Binned(NamedTuple):
    codes: np.ndarray
    sizes: np.ndarray
    ordered: np.ndarray


class Test(NamedTuple):
    column: int
    bins: np.ndarray
    price: float
    met: np.ndarray


class Rule(NamedTuple):
    tests: list[Test]
    rows: np.ndarray
    met: np.ndarray
    profit: float
    position: int


class Search:
    def __init__(
        self, table: Binned, labels: np.ndarray, weights: np.ndarray, classes: int
    ) -> None:
        self.table, self.labels, self.weights = table, labels, weights
        self.columns = table.codes.T.copy()
        self.prior = T["prior"] / classes
        self.prices = (
            T["a"] * np.log(weights.sum())
            + T["b"]
            + T["c"] * np.log(np.maximum(table.sizes - 2, 1))
            + T["d"] * np.log(len(table.sizes))
        )
        self.everything = np.arange(len(labels))
        self.first = np.zeros(len(labels), np.intp)
        self.rules: list[Rule] = []
        self.classes = classes
        self.counts = self.count(self.everything)

    def count(self, rows: np.ndarray) -> np.ndarray:
        shape = len(self.rules) + 1, self.classes
        return rule_scores.class_counts(rows, self.first, self.labels, self.weights, shape)

    def shares(self, counts: np.ndarray) -> np.ndarray:
        counts = counts + self.prior
        return counts / counts.sum(axis=-1, keepdims=True)

    def judged(self, tests: list[Test], rows: np.ndarray | None = None) -> Rule:
        if rows is None:
            rows = (
                np.logical_and.reduce([t.met for t in tests]).nonzero()[0]
                if tests
                else self.everything
            )
        met = self.count(rows)
        saved, position = rule_scores.best_position(self.counts, met, self.prior)
        return Rule(tests, rows, met, saved - sum(test.price for test in tests), position)

    def narrowed(self, rule: Rule, gains: np.ndarray) -> Rule:
        column, bins, price = rule_scores.best_condition(
            rule.rows, self.first, self.labels, self.weights, gains, *self.table, self.prices
        )
        if column < 0:
            return rule
        test = Test(column, bins, price, bins.take(self.columns[column]))
        return self.judged([*rule.tests, test], rule.rows[test.met[rule.rows]])

    def grown(self, position: int, label: int, odds: float) -> Rule:
        need = 1 - self.shares(self.counts)[:, [label]]
        need[:position] = 0
        wanted = np.arange(self.classes) == label
        rule = self.judged([])
        found = []
        for _ in range(MOST_CONDITIONS):
            at_stake = (rule.met * need).sum(axis=0)
            share = at_stake[label] / at_stake.sum()
            gains = need * (wanted * np.log(odds) - np.log1p(share * (odds - 1)))
            before, rule = rule, self.narrowed(rule, gains)
            found.append(rule)
            if not 0 < len(rule.rows) < len(before.rows) or not rule.met[position:, label].any():
                break
        return max(found, key=lambda rule: rule.profit)

    def refined(self, rule: Rule) -> Rule:
        now = np.log(self.shares(self.counts))
        for _ in range(T["passes"]):
            start = rule
            for test in [*rule.tests, None]:
                gains = np.log(self.shares(rule.met[rule.position :].sum(axis=0))) - now
                gains[: rule.position] = 0
                wider = (
                    rule if test is None else self.judged([t for t in rule.tests if t is not test])
                )
                rule = max(rule, wider, self.narrowed(wider, gains), key=lambda rule: rule.profit)
            if rule is start:
                break
        return rule

    def insert(self, rule: Rule) -> None:
        self.rules.insert(rule.position, rule)
        self.first += self.first >= rule.position
        self.first[rule.rows] = np.minimum(self.first[rule.rows], rule.position)
        self.counts = self.count(self.everything)

    def remove(self, position: int) -> None:
        del self.rules[position]
        self.first[:] = len(self.rules)
        for at in reversed(range(len(self.rules))):
            self.first[self.rules[at].rows] = at
        self.counts = self.count(self.everything)

    def add_rules(self, odds: float) -> None:
        tried = np.zeros(self.counts.shape, bool)
        failures = 0
        while failures < T["patience"] and len(self.rules) < MOST_RULES:
            loss = -self.counts * np.log(self.shares(self.counts)) * ~tried
            position, label = divmod(loss.argmax(), self.classes)
            if loss[position, label] < self.prices.min():
                break
            rule = self.grown(position, label, odds)
            price = sum(test.price for test in rule.tests)
            if rule.profit > -T["hope"] * self.prices.max():
                rule = self.refined(rule)
            price = sum(test.price for test in rule.tests)
            if rule.profit > (T["lenient"] - 1) * price:
                self.insert(rule)
                tried = np.insert(tried, rule.position, False, axis=0)
                failures = 0
            else:
                tried[position, label] = True
                failures += 1

    def revise(self) -> None:
        for rule in self.rules.copy():
            self.remove([other is rule for other in self.rules].index(True))
            rule = self.refined(self.judged(rule.tests, rule.rows))
            if rule.profit > 0:
                self.insert(rule)

    def run(self, report: Callable[[str], None]) -> list[Rule]:
        blank = rule_scores.code_length(self.counts[0], self.prior)
        for odds in T["rounds"]:
            self.add_rules(odds)
            self.revise()
            report(f"{len(self.rules)} rules")
        self.length = sum(rule_scores.code_length(c, self.prior) for c in self.counts)
        self.length += sum(test.price for rule in self.rules for test in rule.tests)
        return [r.tests for r in self.rules] if self.length + T["toll"] < blank else []
