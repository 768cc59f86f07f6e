import numba
import pytest
from sklearn.linear_model import Ridge
from sklearn.tree import DecisionTreeRegressor

import featsel as fs
from featsel.core import progress


@pytest.mark.parametrize("method", [fs.relieff, lambda X, y: fs.tree_importance(X, y, 10)])
def test_the_number_of_threads_changes_no_score(method, monkeypatch):
    X, y, _ = fs.datasets.make_running(3000, task="regression")
    scores = []
    for n_threads in 1, 3:
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", n_threads)
        scores.append(method(X, y))
    assert scores[0].equals(scores[1])


def test_a_bar_appears_only_for_long_work_and_loses_no_step(monkeypatch, capsys):
    assert list(progress.with_progress(range(5), "Counting")) == [0, 1, 2, 3, 4]
    assert capsys.readouterr().err == ""
    assert next(progress.with_progress(range(5), "Slow", at_once=True)) == 0
    assert "Slow" in capsys.readouterr().err
    monkeypatch.setattr(progress, "QUIET_SECONDS", -1)
    assert list(progress.with_progress(range(5), "Counting")) == [0, 1, 2, 3, 4]
    assert "Counting" in capsys.readouterr().err


def permute(model, scoring=None):
    return lambda X, y: fs.permutation_importance(model.fit(X, y), X, y, 2, scoring)


@pytest.mark.parametrize(
    ("method", "label"),
    [
        (fs.l1_selection, "Fits"),
        (lambda X, y: fs.l1_selection(X, y > 0, 0.05), "Newton steps"),
        (fs.lasso_path, "Knots"),
        (fs.fdr_selection, "Shuffling"),
        (fs.knockoff_selection, "Correlations"),
        (fs.stability_selection, "Halves"),
        (lambda X, y: fs.mrmr(X, y, 5), "Choosing"),
        (permute(DecisionTreeRegressor()), "Importance"),
        (permute(Ridge(), "neg_max_error"), "Importance"),
    ],
)
def test_long_methods_show_a_bar(method, label, monkeypatch, capsys):
    monkeypatch.setattr(progress, "QUIET_SECONDS", -1)
    method(*fs.datasets.make_running(60, task="regression")[:2])
    assert label in capsys.readouterr().err
