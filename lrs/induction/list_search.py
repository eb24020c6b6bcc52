"""The search for a short rule list, on binned rows.

A list costs the nats that it takes to state the rows' classes, given each row's rule, plus a price
for each condition and a fee for each column. The search lowers that cost by two moves: it grows a
rule for the rows that are predicted worst, and it takes each rule out, refines it, and puts it
back where it saves most, if anywhere.
"""

from collections.abc import Callable
from functools import reduce
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from lrs._engine.rule_scores import best_position, best_test, code_length

MOST_RULES = 200
MOST_TESTS = 8  # that growing gives a rule; refining may add more
PATIENCE = 10  # failures in a row that end a round of growing

_profit = attrgetter("profit")


class BinTest(NamedTuple):
    """A condition on bins: its column, which bins and which rows meet it, and its price."""

    column: int
    bins: np.ndarray
    met: np.ndarray
    price: float


class Rule(NamedTuple):
    """Tests, with what the list as it stands would gain by them."""

    tests: list[BinTest]
    rows: np.ndarray  # those that meet every test
    counts: np.ndarray  # of those rows, by the rule that has them now and by class
    position: int  # where it saves most
    price: float
    profit: float  # what it saves there, less its price


class Search:
    """A list in the making. The rows that meet none of its ``rules`` go to a default, the last.

    ``counts`` and ``shares`` are tables of rules × classes, and ``cell[i]`` is the place of row i
    in such a table once it is flattened.
    """

    def __init__(
        self,
        codes: np.ndarray,
        sizes: np.ndarray,
        ordered: np.ndarray,
        labels: np.ndarray,
        classes: int,
        report: Callable[[str], None],
    ) -> None:
        """``codes`` is columns × rows of bins. The rest is as in `lrs._engine.rule_scores`."""
        self.codes, self.labels, self.classes, self.report = codes, labels, classes, report
        self.table = codes.T.copy(), sizes, ordered
        self.everything = np.arange(len(labels))
        self.rules: list[Rule] = []  # replaced, never changed in place
        self.earlier: list[Rule] = []
        # How much there is to choose from, in nats. Neighbouring cuts are nearly one choice, but
        # each category is a fresh chance to fit noise.
        self.choices = np.log(np.maximum(sizes - 3, 1)) * np.where(ordered, 1, 2.5)

    def start(self, weights: np.ndarray) -> None:
        """Find a list from nothing, on the rows of a fold."""
        self.earlier += self.rules
        self._weigh(weights)
        self._arrange([])
        self._round(odds=4)
        self._round(odds=30)

    def finish(self, weights: np.ndarray) -> list[list[BinTest]]:
        """The tests of the last fold's list, improved on all rows and with other folds' rules."""
        self._weigh(weights)
        self._arrange(self.rules)
        for rule in self.earlier:
            self._offer(self._judged(rule.tests), part=0.25)
        self._revise()
        self._round(odds=2)
        saved = code_length(self.counts.sum(axis=0), self.prior) - sum(self.full_fees - self.fees)
        saved -= sum(code_length(counts, self.prior) for counts in self.counts)
        saved -= sum(test.price for rule in self.rules for test in rule.tests)
        # Among shuffled classes the luckiest list may pay for itself, but only just.
        if saved < 3 + np.log(len(self.prices)):
            return []
        # In column order, and > before ≤.
        return [sorted(rule.tests, key=lambda t: (t.column, t.bins[1])) for rule in self.rules]

    def count(self, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Rules × classes: the weight of these rows."""
        cells = (len(self.rules) + 1) * self.classes
        return np.bincount(self.cell[rows], weights[rows], cells).reshape(-1, self.classes)

    def _weigh(self, weights: np.ndarray) -> None:
        """Set the prices for rows of these weights. The constants were tuned by cross-validation.

        Rows, above all those outside the commonest class, give noise more chances, and so do
        columns. The prior leans to the common classes, so that a few rare rows pay for no rule.
        """
        sizes = np.bincount(self.labels, weights, self.classes) + 1
        by_rows = 0.55 * np.log1p(sizes.sum() - sizes.max()) + 0.25 * np.log(sizes.sum()) - 2.5
        self.prices = max(by_rows, 0.5) + 0.2 * np.log(len(self.choices)) + 0.1 * self.choices
        self.full_fees = max(by_rows / 4.5, 0.45) * self.choices
        self.weights, self.prior = weights, 1.5 * sizes**0.5 / sum(sizes**0.5)

    def _round(self, odds: float) -> None:
        """Grow rules for the class and the position that cost most, until that keeps failing."""
        failed, failures = np.zeros(self.counts.shape, bool), 0
        while failures < PATIENCE and len(self.rules) < MOST_RULES:
            loss = -self.counts * np.log(self.shares) * ~failed
            position, label = divmod(loss.argmax(), self.classes)
            if loss[position, label] < self.prices.min():
                break
            placed = self._offer(self._grown(position, label, odds), part=0.6)
            if placed is None:
                failed[position, label], failures = True, failures + 1
            else:
                failed, failures = np.insert(failed, placed, False, axis=0), 0
        self._revise()

    def _revise(self) -> None:
        """Take each rule out, and put it back only if it pays in full."""
        for rule in self.rules:
            self._arrange([other for other in self.rules if other is not rule])
            self._offer(self._judged(rule.tests), part=1)

    def _offer(self, rule: Rule, part: float) -> int | None:
        """Refine a rule, and give its place in the list if it saves this part of its price.

        A rule that is let in cheaply may yet pay in full, once `_revise` has removed another.
        """
        self.report(f"{len(self.rules)} rules")
        rule = self._refined(rule)
        if not rule.tests or rule.profit <= (part - 1) * rule.price:
            return None
        self._arrange([*self.rules[: rule.position], rule, *self.rules[rule.position :]])
        return rule.position

    def _grown(self, position: int, label: int, odds: float) -> Rule:
        """The best rule on a path of tests that each raise the odds of a class.

        Rows count as far as the rules from ``position`` on do not give them that class yet.
        """
        stake = 1 - self.shares[:, [label]]
        stake[:position] = 0
        wanted = np.arange(self.classes) == label
        rule, path = self._judged([]), []
        for _ in range(MOST_TESTS):
            staked = (rule.counts * stake).sum(axis=0)
            if not 0 < staked[label] < staked.sum():
                break
            # The log-likelihood ratio of a row, if the odds of the class were `odds` times theirs.
            ratio = wanted * np.log(odds) - np.log1p(staked[label] / staked.sum() * (odds - 1))
            wider, rule = rule, self._narrowed(rule, stake * ratio)
            if len(rule.rows) == len(wider.rows):
                break
            path.append(rule)
        return max(path, key=_profit, default=rule)

    def _refined(self, rule: Rule) -> Rule:
        """Drop or replace each test in turn, then add one, wherever that raises the profit."""
        for test in [*rule.tests, None]:
            # What a row gains by moving from the rule that has it to this one.
            gains = np.log(self._shares(rule.counts[rule.position :].sum(axis=0)) / self.shares)
            gains[: rule.position] = 0
            wider = self._judged([t for t in rule.tests if t is not test]) if test else rule
            rule = max(rule, wider, self._narrowed(wider, gains), key=_profit)
        return rule

    def _narrowed(self, rule: Rule, gains: np.ndarray) -> Rule:
        """The rule with the one more test that keeps the most of these gains."""
        fees = self.fees.copy()
        fees[[test.column for test in rule.tests]] = 0
        column, bins, values = best_test(
            rule.rows, self.cell, self.weights, gains.ravel(), *self.table, self.prices, fees
        )
        if not values:
            return rule
        test = BinTest(column, bins, bins.take(self.codes[column]), values * self.prices[column])
        return self._judged([*rule.tests, test])

    def _judged(self, tests: list[BinTest]) -> Rule:
        met = [test.met for test in tests]
        rows = reduce(np.logical_and, met).nonzero()[0] if met else self.everything
        counts = self.count(rows, self.weights) if tests else self.counts
        saved, position = best_position(self.counts, counts, self.prior)
        price = sum(test.price for test in tests)
        price += sum(self.fees[column] for column in {test.column for test in tests})
        return Rule(tests, rows, counts, position, price, saved - price)

    def _arrange(self, rules: list[Rule]) -> None:
        """Make these the list."""
        self.rules, first = rules, np.full(len(self.labels), len(rules))
        for position in reversed(range(len(rules))):
            first[rules[position].rows] = position
        self.cell = first * self.classes + self.labels
        self.counts = self.count(self.everything, self.weights)
        self.shares = self._shares(self.counts)
        self.fees = self.full_fees.copy()  # a column is paid for once
        self.fees[[test.column for rule in rules for test in rule.tests]] = 0

    def _shares(self, counts: np.ndarray) -> np.ndarray:
        counts = counts + self.prior
        return counts / counts.sum(axis=-1, keepdims=True)
