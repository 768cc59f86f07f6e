"""What a learner sees."""

import numpy as np
import pytest

import featsel as fs
from featsel.course.checks import Exercise, expect
from featsel.course.guards import Mistake, guarded
from featsel.fast import metrics
from featsel.methods import importance

CHECK = """
@exercise.check("Doubles")
def check(double):
    expect(double([2]) + [] == [4], "Twice 2 is 4.")
"""


def run(answer, then=""):
    namespace = {"exercise": Exercise(["double", "halve"], ["statistics.fmean"]), "expect": expect}
    exec(answer + CHECK + then, namespace)


@pytest.mark.parametrize(
    ("answer", "shown"),
    [
        ("def double(x): return [2 * x[0]]", "✔ Doubles\n"),
        ("def double(x): return [5]", "✘ Doubles\n  Twice 2 is 4."),
        ("def double(x): raise NotImplementedError()", "○ Doubles\n  Write double."),
        ("", "○ Doubles\n  There is no function double yet."),
        ("def double(x): return x[3]", "double raised IndexError"),
        ("import numbers\ndef double(x): numbers.Real.__floor__(x)", "raised NotImplementedError"),
        ("def double(): return 4", "Keep the parameters"),
        ("def double(x): return 4", "could not use what you returned"),
        ("def double(x): print(4)", "returned None"),
        ("def double(x): x[0] *= 2; return x", "in place"),
        ("from statistics import fmean as f\ndef double(x): return [2 * f(x)]", "rules out"),
        ("def fmean(x): return x[0]\ndef double(x): return [2 * fmean(x)]", "✔"),
    ],
)
def test_a_check_says_what_happened(answer, shown, capsys):
    run(answer)
    assert shown in capsys.readouterr().out


def test_progress_follows_the_latest_answer(capsys):
    run("def double(x): return [4]", "def double(x): return [5]\nexercise.progress()")
    shown = capsys.readouterr().out
    assert '✘ Step 1, double: see the check "Doubles".' in shown
    assert "○ Step 2, halve: run its check." in shown
    assert "0 of 2 steps pass" in shown


def test_the_experiment_waits_for_every_step(capsys):
    run("def double(x): return [4]", "@exercise.experiment\ndef result(): 1 / 0")
    assert "once these steps pass: halve." in capsys.readouterr().out


def test_a_learners_prints_show_under_the_check_alone(capsys):
    then = "exercise.experiment(lambda: None)\nexercise.progress()"
    run("def double(x): print('peek'); return [4]", then)
    assert capsys.readouterr().out.count("peek") == 1


@pytest.mark.parametrize(
    ("released_name", "call"),
    [
        (
            "featsel.permutation.plain_drops",
            lambda: list(importance.plain_drops(len, 2, np.eye(2), [], [])),
        ),
        ("featsel.permutation.shuffled", lambda: importance.shuffled(np.eye(2), [0], [1, 0])),
        ("featsel.permutation_metrics.f1", lambda: metrics.f1(np.ones((1, 2)), np.ones(2))),
        ("featsel.neighbors.miss_minus_hit", lambda: fs.relief(np.eye(4), [0, 0, 1, 1])),
        ("featsel.nearest.neighbor_pairs", lambda: fs.relief(np.eye(4), [0, 0, 1, 1])),
    ],
)
def test_a_name_is_ruled_out_whichever_module_holds_it(released_name, call):
    with pytest.raises(Mistake, match="rules out"):
        guarded(call, "answer", [released_name])()
