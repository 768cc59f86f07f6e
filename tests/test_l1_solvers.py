"""The solvers against the optimality condition, written out here from its definition."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from scipy.special import expit, softmax

from featsel import l1_knots, l1_losses, l1_newton, l1_quadratic
from featsel.inputs import check_target
from featsel.l1_grid import Fitter, make_grid
from featsel.l1_losses import make_design, make_loss
from featsel.l1_penalty import Penalty, violation
from featsel.l1_squares import make_fitter

AWKWARD = {
    "plain": lambda X, rng: X,
    "flags": lambda X, rng: 1.0 * (X > 0.3),
    "duplicates": lambda X, rng: np.c_[X, 1 - 3 * X, np.ones(len(X))],
    "near copies": lambda X, rng: np.c_[X, X + 1e-4 * rng.normal(size=X.shape)],
    "rank one": lambda X, rng: X[:, :1] * rng.normal(size=X.shape[1]),
    "dummies": lambda X, rng: np.eye(X.shape[1])[X.argmax(axis=1)],
    "badly scaled": lambda X, rng: X**3 * 10.0 ** rng.integers(-9, 9, X.shape[1]),
}
quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)


@st.composite
def problems(draw, class_counts):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    n_rows, n_classes = draw(st.integers(6, 40)), draw(st.sampled_from(class_counts))
    plain = rng.normal(size=(n_rows, draw(st.integers(1, 15))))
    design = make_design(AWKWARD[draw(st.sampled_from(list(AWKWARD)))](plain, rng))
    error = draw(st.sampled_from([1e-3, 1]))  # the first makes classes separable
    amounts = design[:2].sum(axis=0) + error * rng.normal(size=n_rows)
    if n_classes:
        return design, make_loss(check_target(amounts.argsort().argsort() * n_classes // n_rows))
    return design, make_loss(check_target(amounts * 10.0 ** draw(st.integers(-6, 6)), "regression"))


def assert_optimal(weights, slopes, l1, slack):
    assert (abs(slopes[weights == 0]) <= l1 + slack).all()
    assert (abs(slopes + l1 * np.sign(weights))[weights != 0] <= slack).all()


@quick
@given(problems([0, 2, 3, 4]), st.sampled_from([1, 0.4]))
def test_warm_and_cold_fits_are_optimal(problem, l1_ratio):
    design, loss = problem
    grid = make_grid(design, loss, l1_ratio)[::7]
    path = make_fitter(design, loss, l1_ratio).path(grid)
    assert not path[0, :, :-1].any()
    start = l1_newton.empty_model(design, loss)
    cold = l1_newton.minimise(design, loss, Penalty(grid[-1], l1_ratio, start.shape), start)
    for alpha, weights in [*zip(grid, path, strict=True), (grid[-1], cold)]:
        predicted = weights @ design
        if type(loss).__name__ == "LogLoss":
            predicted = expit(predicted) if len(weights) == 1 else softmax(predicted, axis=0)
        slopes = (predicted - loss.targets) @ design.T / design.shape[1]
        slack = 2e-6 * alpha + 1e-10 * loss.scale
        assert abs(slopes[:, -1]).max() <= slack
        slopes += alpha * (1 - l1_ratio) * weights
        assert_optimal(weights[:, :-1], slopes[:, :-1], alpha * l1_ratio, slack)


@quick
@given(problems([0]))
def test_knots_and_the_lines_between_them_are_optimal(problem):
    columns, amounts = problem[0][:-1], problem[1].targets[0]
    alphas, path = l1_knots.follow_knots(columns, amounts)
    assert (np.diff(alphas) < 0).all() and alphas[-1] == 0 and not path[0].any()
    halfway = zip((alphas[1:] + alphas[:-1]) / 2, (path[1:] + path[:-1]) / 2, strict=True)
    for alpha, weights in [*zip(alphas, path, strict=True), *halfway]:
        slopes = columns @ (weights @ columns - amounts) / len(amounts)
        assert_optimal(weights, slopes, alpha, 1e-6 * amounts.std())


@quick
@given(problems([0, 2, 3]), st.sampled_from([1, 0.4]))
def test_descent_ends_where_linear_solves_alone_do(problem, l1_ratio):
    design, loss = problem
    grid = make_grid(design, loss, l1_ratio)[:35:7]
    path = make_fitter(design, loss, l1_ratio).path(grid)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(l1_quadratic, "MOST_SWEEPS", 0)
        solved = make_fitter(design, loss, l1_ratio).path(grid)
    errors = [loss.measure(weights @ design)[1] for weights in (path, solved)]
    np.testing.assert_allclose(*errors, atol=1e-5 * loss.scale)


@pytest.mark.parametrize("n_classes", [0, 2, 3])
@pytest.mark.parametrize("seed", range(5))
def test_descent_leaves_a_duplicate_no_weight(seed, n_classes):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(40, 30)) + rng.normal(size=(40, 1))
    y = X[:, :5].sum(axis=1)
    loss = make_loss(check_target(y.argsort().argsort() * n_classes // 40 if n_classes else y))
    design = make_design(np.c_[X, 5 - 2 * X, X])
    path = make_fitter(design, loss, 1).path(make_grid(design, loss, 1))
    assert path[..., :30].any() and not path[..., 30:90].any()


@settings(quick, max_examples=80)
@given(
    st.integers(0, 10**6),
    st.sampled_from([*AWKWARD, "outlier", "rare flag"]),
    st.sampled_from([(40, 6), (200, 70), (30, 70)]),
    st.sampled_from(["split", "gap", "repeats"]),
)
def test_the_gram_shortcut_fits_folds_as_the_general_fitter_does(seed, kind, shape, folding):
    rng = np.random.default_rng(seed)
    values = AWKWARD.get(kind, AWKWARD["plain"])(rng.normal(size=shape), rng)
    y = make_design(values)[:2].sum(axis=0) + rng.normal(size=shape[0])
    if kind not in AWKWARD:  # the held-out rows hold nearly all of a column's spread, or all
        values[:, 3] = np.r_[1e9, values[1:, 3] * (kind == "outlier")]
    test, train = np.split(np.arange(shape[0]), [shape[0] // 5])
    train = {"split": train, "gap": train[3:], "repeats": np.r_[train, train[:9]]}[folding]
    design, loss = make_design(values), make_loss(check_target(y))
    grid = make_grid(design, loss, 0.5)[:25:4]
    in_use = rng.random((5, len(design))) < 0.3
    in_use[:, -1] = True
    predictions = []
    for whole in make_fitter(design, loss, 0.5), Fitter(design, loss, 0.5, True):
        whole.path(grid)
        fold, held_out = whole.for_fold(values, train, test)
        path = fold.path(grid)
        in_use[:, :-1] &= path[:, 0, :-1].any(axis=0)
        predictions.append(np.r_[path, fold.refit(in_use)][:, 0] @ held_out[:, 1:])
    np.testing.assert_allclose(*predictions, rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize("shape", [(30, 200), (60, 55)])
@pytest.mark.parametrize("seed", range(5))
def test_knots_stay_optimal_after_many_columns_have_left(shape, seed):
    rng = np.random.default_rng(seed)
    columns = make_design(rng.normal(size=shape).cumsum(axis=1))[:-1]
    amounts = make_loss(check_target(rng.normal(size=shape[0]))).targets[0]
    alphas, path = l1_knots.follow_knots(columns, amounts)
    assert ((path[:-1] != 0) & (path[1:] == 0)).sum() >= 5
    for alpha, weights in zip(alphas, path, strict=True):
        assert_optimal(weights, columns @ (weights @ columns - amounts) / shape[0], alpha, 1e-8)


def test_tied_columns_enter_at_one_knot():
    columns = np.array([[1.0, 1, -1, -1], [1, -1, 1, -1]])
    alphas, path = l1_knots.follow_knots(columns, 2 * columns[0] - 2 * columns[1])
    assert alphas.tolist() == [2, 0] and path.tolist() == [[0, 0], [2, -2]]


@pytest.mark.parametrize("y", [np.linspace(0, 1, 12), np.arange(12) % 2, np.arange(12) % 3])
def test_hessian_is_the_derivative_of_the_gradient(y):
    rng = np.random.default_rng(0)
    design, loss = make_design(rng.normal(size=(12, 2))), make_loss(check_target(y))
    weights = rng.normal(size=(len(loss.targets), 3))

    def gradient(flat):
        return (loss.measure(flat.reshape(-1, 3) @ design)[1] @ design.T / 12).ravel()

    owners, positions = np.nonzero(weights)
    hessian = loss.hessian(design[positions], owners, loss.measure(weights @ design)[1])
    np.testing.assert_allclose(hessian, approx_fprime(weights.ravel(), gradient), atol=1e-6)


def test_gram_matrix_in_blocks_is_the_whole_product(monkeypatch):
    monkeypatch.setattr(l1_losses, "MOST_PRODUCTS", 1)
    columns = np.random.default_rng(0).normal(size=(4, 700))
    np.testing.assert_allclose(l1_losses.gram_matrix(columns), columns @ columns.T / 700)


@pytest.mark.parametrize("bold_solves", [0, 10, 40])
def test_a_wide_fit_is_optimal_however_long_it_drops_weights_boldly(monkeypatch, bold_solves):
    monkeypatch.setattr(l1_quadratic, "BOLD_SOLVES", bold_solves)
    monkeypatch.setattr(l1_quadratic, "MOST_SWEEPS", 0)
    rng = np.random.default_rng(0)
    design, loss = make_design(rng.normal(size=(30, 300))), make_loss(check_target(rng.random(30)))
    weights = make_fitter(design, loss, 1).path([0.002])[0, 0]
    slopes = design @ (weights @ design - loss.targets[0]) / 30
    assert_optimal(weights[:-1], slopes[:-1], 0.002, 1e-8)


def test_penalty_and_violation_by_hand():
    weights = np.array([[2.0, 0, 0, 7]])
    penalty = Penalty(1.0, 0.5, weights.shape)
    assert penalty.value(weights) == 0.5 * 2 + 0.5 * 4 / 2
    slopes = np.array([[-0.5, 0.25, -2, 1]])
    assert violation(weights, slopes, penalty.l1).tolist() == [[0, -0.25, 1.5, 1]]


@pytest.mark.parametrize(
    ("module", "cap", "most"),
    [(l1_newton, "MOST_NEWTON_STEPS", 1), (l1_quadratic, "MOST_SOLVES_PER_WEIGHT", 0)],
)
def test_reaching_a_cap_is_an_error(monkeypatch, module, cap, most):
    monkeypatch.setattr(l1_quadratic, "MOST_SWEEPS", 0)
    monkeypatch.setattr(module, cap, most)
    x = np.linspace(-1, 1, 10)
    with pytest.raises(RuntimeError, match="did not converge"):
        make_fitter(make_design(x[:, None]), make_loss(check_target(x > 0)), 1).path([0.01])


def test_too_many_knots_is_an_error(monkeypatch):
    monkeypatch.setattr(l1_knots, "MOST_KNOTS_PER_COLUMN", 1)
    with pytest.raises(RuntimeError, match="did not converge"):
        l1_knots.follow_knots(np.array([[1.0, -1]]), np.array([1.0, -1]))
