"""Prints what SciPy and scikit-learn make of fixed cases, which llmh's own statistics are tested against.

    python scripts/reference-statistics.py > test/eval/fixtures/reference-statistics.json
"""
import json

import numpy as np
import scipy
import sklearn
from scipy import stats
from sklearn.metrics import cohen_kappa_score


def wilson(count, total):
    return list(stats.binomtest(count, total).proportion_ci(method="wilson"))


def agreement(good, bad, false_passes, false_fails):
    labels = [1] * good + [0] * bad
    passes = [0] * false_fails + [1] * (good - false_fails + false_passes) + [0] * (bad - false_passes)
    return {
        "labels": "".join(map(str, labels)),
        "passes": "".join(map(str, passes)),
        "kappa": cohen_kappa_score(labels, passes),
        "agreement": wilson(good + bad - false_passes - false_fails, good + bad),
        "falsePassRate": wilson(false_passes, bad),
        "falseFailRate": wilson(false_fails, good),
    }


def paired(before, after, repeats):
    """Each digit is the number of a case's repeats that passed."""
    old, new = (np.array(list(side), dtype=int) / count for side, count in zip((before, after), repeats))
    moved = (new - old)[new != old]
    if repeats == (1, 1):
        p_value = stats.binomtest(int((moved > 0).sum()), len(moved)).pvalue
    else:
        p_value = stats.permutation_test((moved,), np.sum, permutation_type="samples", n_resamples=np.inf).pvalue
    return {
        "before": before,
        "after": after,
        "repeats": repeats,
        "interval": list(stats.ttest_rel(new, old).confidence_interval()),
        "pValue": p_value,
    }


tables = [(50, 50, 5, 10), (90, 10, 10, 0), (2, 2, 0, 0), (7, 13, 9, 6), (300, 25, 1, 41), (4, 4, 4, 4)]
print(json.dumps({
    "versions": {"scipy": scipy.__version__, "scikit-learn": sklearn.__version__},
    "t": {degrees: stats.t.ppf(0.975, degrees) for degrees in (1, 2, 3, 4, 9, 30, 99, 5000)},
    "agreements": [agreement(*table) for table in tables],
    "paired": [
        paired("1" * 30 + "0" * 10, "0" * 9 + "1" * 23 + "0" * 8, (1, 1)),
        paired("0" * 120 + "1" * 80, "1" * 70 + "0" * 100 + "1" * 30, (1, 1)),
        paired("555432105543", "345210005221", (5, 5)),
        paired("3210332211", "5441552305", (3, 5)),
        paired("01210", "10210", (2, 2)),
    ],
}, indent=2))
