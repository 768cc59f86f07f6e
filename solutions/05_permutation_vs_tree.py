# %% [markdown]
# # Exercise 5: Permutation importance against impurity importance (chapter 7)
#
# *About 50 minutes, after [chapter 7](../chapters/07_permutation.md).*
#
# A fitted forest gives you its [impurity importances](../chapters/06_trees.md) at no extra cost.
# Should you believe them? Here you check them against permutation importance, which you build for
# a DataFrame that may hold categorical features: shuffle a feature ten times, and take the mean
# drop in F1, a score suited to rare classes. Then you find the features on which the two methods
# differ most, in data whose informative features we know.
#
# **Use** NumPy and pandas, including their shuffles and ranks, and the model's `predict`. **Do not
# use** featsel's or scikit-learn's `permutation_importance`; featsel's `plain_drops`, `shuffled` or
# `f1`; or scikit-learn's `f1_score` and whatever else rests on `precision_recall_fscore_support`,
# as `precision_score` and `recall_score` do. Leave your arguments unchanged. Run each check after
# its step; marking repeats the same checks on other inputs.

# %% nbgrader={"grade": false, "grade_id": "setup", "locked": true, "schema_version": 3, "solution": false}
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

from featsel.course import figures
from featsel.course.checks import Exercise, expect
from featsel.course.spies import expect_use_of_rng

figures.use_book_style()
exercise = Exercise(
    steps=["f1", "shuffle_column", "mean_drops", "rank_gaps"],
    ruled_out=[
        "featsel.permutation_importance",
        "featsel.methods.importance.plain_drops",
        "featsel.methods.importance.shuffled",
        "featsel.fast.metrics.f1",
        "sklearn.inspection.permutation_importance",
        "sklearn.metrics.f1_score",
        "sklearn.metrics.precision_recall_fscore_support",
    ],
)


class Rig:
    """Stands in for the model, the score and the shuffle in step 3's checks.

    Each "shuffle" of a feature lowers the score by the next of that feature's `drops`.
    """

    def __init__(self, baseline, drops):
        self.X = pd.DataFrame(0.0, index=[7, 3], columns=list(drops))
        self.y = pd.Series(baseline, index=self.X.index)
        self.drops, self.draws = drops, {name: [] for name in drops}
        self.measured = False

    def fit(self, X, y):
        expect(False, "Do not refit. The question is what this model, as it is, relies on.")

    def predict(self, X):
        return np.asarray(X).sum(axis=1)

    def score(self, X, y):
        expect(False, "A model's own score is accuracy. Call score(y, model.predict(X)) instead.")

    def measure(self, actual, predicted):
        self.measured = True
        expect(np.array_equal(actual, self.y), "Call score(y, predictions), with the true y first.")
        return np.mean(actual) - np.mean(predicted)

    def shuffle(self, X, name, rng):
        expect(self.X.equals(X), "Give shuffle the intact X each time: one feature at a time.")
        drops, draws = self.drops[name], self.draws[name]
        expect(len(draws) < len(drops), "You shuffled a feature more than n_repeats times.")
        draw = rng.random()
        expect(draw not in draws, "Your repeats are all alike. Pass on `rng`; do not make it anew.")
        draws.append(draw)
        return X.assign(**{name: drops[len(draws) - 1]})


# %% [markdown]
# ## Step 1: a score for a rare class
#
# If one patient in 20 is ill, calling everyone healthy has an accuracy of 95%. **F1** gives no
# credit for that. It counts three kinds of row. (Here a false positive is a wrongly predicted row;
# in the chapters it is a wrongly kept feature.)
#
# | | Actual | Predicted |
# |---|---|---|
# | true positives, $TP$ | 1 | 1 |
# | false positives, $FP$ | 0 | 1 |
# | false negatives, $FN$ | 1 | 0 |
#
# $$
# F_1 = \frac{2\,TP}{2\,TP + FP + FN} .
# $$
#
# It is 1 when there are true positives and no errors. Return it as a number, and return 0 whenever
# there are no true positives, even if the formula says 0/0. Each argument holds 0s and 1s, and may
# be a list, an array or a Series. Match them by position, whatever their index.
#
# <details><summary>Hint 1: a nudge</summary>
#
# For actual 1, 1, 1, 0 and predicted 1, 0, 0, 1, count the three kinds by hand. You should get an
# F1 of 0.4.
#
# </details>
#
# <details><summary>Hint 2: an outline</summary>
#
# Turn both arguments into arrays with `np.asarray`, which also discards an index. Comparing an
# array with 1 gives true or false for each row, `&` combines two such arrays, and a sum counts.
# Deal with the case of no true positives before you divide.
#
# </details>


# %% nbgrader={"grade": false, "grade_id": "f1", "locked": false, "schema_version": 3, "solution": true}
def f1(actual, predicted) -> float:
    """The F1 score of class 1, or 0 if there are no true positives."""
    # BEGIN SOLUTION
    actual, predicted = np.asarray(actual), np.asarray(predicted)
    true_positives = np.sum((actual == 1) & (predicted == 1))
    errors = np.sum(actual != predicted)  # false positives and false negatives
    return float(2 * true_positives / (2 * true_positives + errors)) if true_positives else 0.0
    # END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "scores_f1", "locked": true, "points": 2, "schema_version": 3, "solution": false}
@exercise.check("Computes F1")
def check(f1):
    for actual, predicted, right, why in [
        ([1, 0, 1], [1, 0, 1], 1, "There are true positives and no errors."),
        ([1, 1, 1, 0], [1, 0, 0, 1], 0.4, "Here TP is 1, FP is 1 and FN is 2."),
        ([1, 0, 0, 0, 0], [1, 1, 1, 0, 0], 0.5, "True negatives, 0 in both, do not count."),
        ([1, 0], [0, 0], 0, "With no true positives, return 0."),
        ([0, 0], [0, 0], 0, "With no true positives, return 0."),
    ]:
        labelled = pd.Series(actual, index=range(len(actual))[::-1])
        for form, arguments in {
            "arrays": (np.array(actual), np.array(predicted)),
            "lists": (actual, predicted),
            "Series with different indexes": (labelled, pd.Series(predicted)),
            "a Series and an array": (labelled, np.array(predicted)),
        }.items():
            advice = why if form == "arrays" else "Turn both into arrays first."
            try:
                with np.errstate(invalid="ignore"):
                    value = f1(*arguments)
            except (AttributeError, KeyError, TypeError, ValueError) as error:
                expect(form == "arrays", f"On {form}, f1 raised {error!r}. {advice}")
                raise
            expect(
                np.isclose(value, right),
                f"For {actual} and {predicted}, as {form}, F1 is {right}, not {value}. {advice}",
            )


# BEGIN HIDDEN TESTS
@exercise.hidden
def check(f1):
    for counts, right in [([3, 1, 1, 9], 0.75), ([1, 5, 3, 0], 0.2), ([0, 0, 0, 6], 0)]:
        actual, predicted = np.repeat([1, 0, 1, 0], counts), np.repeat([1, 1, 0, 0], counts)
        expect(np.isclose(f1(pd.Series(actual), predicted), right), "It must score any rows.")


# END HIDDEN TESTS

# %% [markdown]
# ## Step 2: shuffle one feature
#
# Return a copy of `X` in which the column `name` has the same values in a random order. Everything
# else stays as it was: the other columns, their order and the index. A feature may be categorical,
# and after a train/test split the index is seldom 0, 1, 2, …
#
# Each call must give a new order. Draw it from `rng`, a NumPy random generator, and your experiment
# will be the same on every run.
#
# <details><summary>Hint 1: a nudge</summary>
#
# Look up `rng.permutation`. How does it differ from `rng.shuffle`, and from `rng.choice`?
#
# </details>
#
# <details><summary>Hint 2: if nothing moves</summary>
#
# When you assign a Series to a column, pandas matches the rows by their index, which puts every
# shuffled value back where it came from. An array has no index.
#
# </details>


# %% nbgrader={"grade": false, "grade_id": "shuffle_column", "locked": false, "schema_version": 3, "solution": true}
def shuffle_column(X: pd.DataFrame, name: str, rng: np.random.Generator) -> pd.DataFrame:
    """A copy of X with the values of one column in a random order."""
    # BEGIN SOLUTION
    result = X.copy()
    result[name] = rng.permutation(X[name].to_numpy())
    return result
    # END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "shuffles_one", "locked": true, "points": 3, "schema_version": 3, "solution": false}
@exercise.check("Shuffles one feature, and nothing else")
def check(shuffle_column):
    rng, numbers = np.random.default_rng(0), np.arange(40)
    X = pd.DataFrame({"age": numbers, "town": [f"t{n}" for n in numbers], "dose": numbers / 8})
    X.index = 200 - 3 * numbers
    for name in X:
        first, second = shuffle_column(X, name, rng), shuffle_column(X, name, rng)
        expect(isinstance(first, pd.DataFrame), "Return the whole table, as a DataFrame.")
        expect(
            list(first) == list(X) and first.drop(columns=name).equals(X.drop(columns=name)),
            f"Only {name} may move. Keep the other columns, their order and the index.",
        )
        expect(
            first[name].notna().any(),
            "Every value is missing. rng.shuffle returns None, and a Series with another index "
            "matches no row. Assign an array of the shuffled values.",
        )
        expect(first[name].notna().all(), "Missing values appeared: pandas matched rows by index.")
        expect(
            set(first[name]) == set(X[name]),
            "Some values were lost. A shuffle uses each value once, without replacement.",
        )
        expect(
            list(first[name]) != list(X[name]),
            "Nothing moved. If you assign a Series, pandas puts its values back by their index.",
        )
        expect(
            list(first[name]) != list(second[name]),
            "Two calls gave the same order. Draw from `rng`, and do not fix a seed of your own.",
        )
    expect_use_of_rng(lambda rng: shuffle_column(X, "age", rng)["age"])


# BEGIN HIDDEN TESTS
@exercise.hidden
def check(shuffle_column):
    rng = np.random.default_rng(1)
    X = pd.DataFrame(rng.normal(size=(55, 4)), index=rng.permutation(55), columns=list("wxyz"))
    for name in "xz":
        first, second = shuffle_column(X, name, rng), shuffle_column(X, name, rng)
        expect(first.drop(columns=name).equals(X.drop(columns=name)), "Move only that column.")
        expect(sorted(first[name]) == sorted(X[name]), "Keep the values of any column.")
        orders = {tuple(table[name]) for table in (X, first, second)}
        expect(len(orders) == 3, "Give any column a new order on each call.")


# END HIDDEN TESTS

# %% [markdown]
# ## Step 3: the mean drop
#
# Return a Series with the permutation importance of each feature of `X`, indexed by name: the
# score on the intact rows minus the score with that feature shuffled, averaged over exactly
# `n_repeats` shuffles. Leave a negative mean as it is. `model` is already fitted.
#
# Your first two steps arrive as arguments, so that this step can be checked alone. Call them as
# `score(actual, predicted)` and `shuffle(X, name, rng)`.
#
# <details><summary>Hint 1: a nudge</summary>
#
# Which score needs computing only once? And which table should each shuffle start from?
#
# </details>
#
# <details><summary>Hint 2: an outline</summary>
#
# Score the predictions for the intact rows. Then, for each feature, repeat: shuffle it in the
# original table, predict, score, and subtract from the baseline. Store the mean under the feature's
# name.
#
# </details>


# %% nbgrader={"grade": false, "grade_id": "mean_drops", "locked": false, "schema_version": 3, "solution": true}
def mean_drops(model, X: pd.DataFrame, y, score, shuffle, rng, n_repeats: int = 10) -> pd.Series:
    """For each feature, how far the model's score falls, on average, when it is shuffled."""
    # BEGIN SOLUTION
    baseline = score(y, model.predict(X))
    drops = {}
    for name in X:
        scores = [score(y, model.predict(shuffle(X, name, rng))) for _ in range(n_repeats)]
        drops[name] = baseline - np.mean(scores)
    return pd.Series(drops)
    # END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "averages_drops", "locked": true, "points": 3, "schema_version": 3, "solution": false}
@exercise.check("Averages the drops from the baseline")
def check(mean_drops):
    rig = Rig(0.8, {"useful": [0.1, 0.2, 0.6], "idle": [0, 0, 0], "harmful": [-0.1, 0, -0.2]})
    result = mean_drops(rig, rig.X, rig.y, rig.measure, rig.shuffle, np.random.default_rng(0), 3)
    result = pd.Series(result)
    expect(set(result.index) == set(rig.X), "Return a Series indexed by the names of X's columns.")
    expect(
        all(len(draws) == 3 for draws in rig.draws.values()),
        "Call the `shuffle` that you were given n_repeats times for each feature.",
    )
    expect(rig.measured, "Call the `score` that you were given, which need not be F1.")
    expect(
        np.isclose(result["idle"], 0),
        f"A feature whose shuffle changes nothing got {result['idle']:.3g}, not 0. Subtract from "
        "the model's score on the intact rows.",
    )
    expect(
        np.isclose(result["useful"], 0.3),
        "Three shuffles took the score from 0.8 to 0.7, 0.6 and 0.2. The mean drop is 0.3, but "
        f"you returned {result['useful']:.3g}. Average the intact score minus each shuffled one.",
    )
    expect(
        np.isclose(result["harmful"], -0.1),
        f"Shuffles that raise the score by 0.1 on average give -0.1, not {result['harmful']:.3g}. "
        "Keep negative drops as they are.",
    )

    def draws_with(rng):
        rig = Rig(0.8, {"faint": [0.001, 0, 0]})
        drop = pd.Series(mean_drops(rig, rig.X, rig.y, rig.measure, rig.shuffle, rng, 3))["faint"]
        expect(np.isclose(drop, 0.001 / 3), "Do not round the means: a small drop matters too.")
        return rig.draws["faint"]

    expect_use_of_rng(draws_with)


# BEGIN HIDDEN TESTS
@exercise.hidden
def check(mean_drops):
    rng = np.random.default_rng(2)
    for n_repeats in [2, 10]:
        drops = pd.DataFrame(rng.normal(0, 0.1, (n_repeats, 4)), columns=list("zxwy"))
        rig = Rig(0.55, drops.to_dict("list"))
        result = mean_drops(rig, rig.X, rig.y, rig.measure, rig.shuffle, rng, n_repeats)
        expect(
            np.allclose(pd.Series(result)[drops.columns].tolist(), drops.mean()),
            "It must average any number of repeats, on any table.",
        )


# END HIDDEN TESTS

# %% [markdown]
# ## Step 4: where do they disagree?
#
# Impurity importances are shares of 1, and permutation importances are in units of F1, so
# subtracting one from the other means nothing. Compare their **ranks**. The most important feature
# has rank 1, and tied features share the mean of their ranks: two that tie for second place both
# get 2.5.
#
# Return a Series, indexed by name, of each feature's rank by permutation importance
# (`by_shuffling`) minus its rank by impurity importance. A positive gap says that impurity ranks
# the feature higher than permutation does. The two Series name the same features, but perhaps not
# in the same order.
#
# <details><summary>Hint 1: a nudge</summary>
#
# A feature is first by impurity and third by permutation. What is its gap? Would it be any
# different if all the drops were ten times as large?
#
# </details>
#
# <details><summary>Hint 2: an outline</summary>
#
# Read the help for a Series' `rank` method: which end does it start from, and what does it do with
# ties? Here it helps that pandas matches two Series by their index.
#
# </details>


# %% nbgrader={"grade": false, "grade_id": "rank_gaps", "locked": false, "schema_version": 3, "solution": true}
def rank_gaps(by_impurity: pd.Series, by_shuffling: pd.Series) -> pd.Series:
    """Each feature's rank by permutation minus its rank by impurity. Rank 1 is the highest."""
    # BEGIN SOLUTION
    return by_shuffling.rank(ascending=False) - by_impurity.rank(ascending=False)
    # END SOLUTION


# %% nbgrader={"grade": true, "grade_id": "compares_ranks", "locked": true, "points": 2, "schema_version": 3, "solution": false}
@exercise.check("Compares the two rankings")
def check(rank_gaps):
    by_impurity = pd.Series({"a": 0.5, "b": 0.3, "c": 0.2})
    for drops, right, why in [
        (
            {"a": 0.0, "b": 0.4, "c": 0.1},
            [2, -1, -1],
            "The highest score has rank 1. Check the order of your subtraction too.",
        ),
        ({"c": 0.1, "a": 0.0, "b": 0.4}, [2, -1, -1], "Match the features by name."),
        ({"a": -0.3, "b": 0.1, "c": 0.2}, [2, 0, -2], "A negative drop ranks below the rest."),
        ({"a": 0.2, "b": 0.0, "c": 0.0}, [0, 0.5, -0.5], "Ties share the mean of their ranks."),
        ({"a": 0.0, "b": 0.0, "c": 0.0}, [1, 0, -1], "Three tied features share a rank too."),
    ]:
        gaps = pd.Series(rank_gaps(by_impurity, pd.Series(drops)))
        expect(set(gaps.index) == set("abc"), "Return a Series indexed by the features' names.")
        gaps = gaps[["a", "b", "c"]].tolist()
        expect(
            np.allclose(gaps, right),
            f"Impurity ranks a, b, c in that order, and the drops are {drops}. Rank by permutation "
            f"minus rank by impurity is {right}, not {gaps}. {why}",
        )
    gaps = pd.Series(rank_gaps(by_impurity[["c", "a", "b"]], by_impurity))
    expect((gaps == 0).all(), "Rank the impurities too: they need not come sorted.")


# BEGIN HIDDEN TESTS
@exercise.hidden
def check(rank_gaps):
    by_impurity = pd.Series({"v": 0.1, "w": 0.4, "x": 0.05, "y": 0.25, "z": 0.2})
    by_shuffling = pd.Series({"z": 0.0, "y": -0.2, "x": 0.3, "w": 0.0, "v": 0.0})
    gaps = pd.Series(rank_gaps(by_impurity, by_shuffling))[list("vwxyz")].tolist()
    expect(np.allclose(gaps, [-1, 2, -4, 3, 0]), "It must compare any two rankings.")


# END HIDDEN TESTS

# %% [markdown]
# ## The experiment: which method is right?
#
# About a quarter of these patients fall ill. Three features are informative: `dose`, which matters
# most, `age`, and the binary feature `smoker`. `dose_copy`, a second reading of the dose, is
# redundant. `random_id` and the binary `coin` are irrelevant. For each of ten seeds we fit a forest
# on 400 training rows, and measure permutation importance both on those rows and on 400 held-out
# ones. The rank gap compares impurity importance with the held-out permutation importance.
#
# Before you run it, guess: which feature will impurity importance overrate most?


# %% mystnb={"image": {"alt": "Three panels of bars for six features, with a dot for each seed. By impurity, the random ID beats the smoker feature. Shuffling training rows also gives the ID credit. Shuffling held-out rows puts the ID and the coin at zero, and smoker well above them."}}
@exercise.experiment
def means():
    trials = []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        dose, age, misreading, chance = rng.normal(size=(4, 800))
        smoker, coin = rng.integers(0, 2, (2, 800))
        X = pd.DataFrame({"dose": dose, "dose_copy": dose + 0.1 * misreading, "age": age})
        X = X.assign(smoker=smoker, random_id=rng.permutation(800), coin=coin)
        y = pd.Series(1.5 * dose + age + 1.5 * smoker + chance > 2).astype(int)
        forest = RandomForestClassifier(20, random_state=seed).fit(X[:400], y[:400])
        impurity = pd.Series(forest.feature_importances_, index=X.columns)
        training = pd.Series(mean_drops(forest, X[:400], y[:400], f1, shuffle_column, rng, 10))
        held_out = pd.Series(mean_drops(forest, X[400:], y[400:], f1, shuffle_column, rng, 10))
        trial = {"impurity": impurity, "training": training, "held-out": held_out}
        trial["rank gap"] = rank_gaps(impurity, held_out.astype(float))
        trials.append(pd.DataFrame(trial, index=X.columns, dtype=float))
    means = sum(trials) / len(trials)

    figure, grid = plt.subplots(1, 3, sharey=True)
    roles = ["cause", "copy", "cause", "cause", "noise", "noise"]
    labels = {"impurity": "share", "training": "drop in F1", "held-out": "drop in F1"}
    for axes, (method, label) in zip(grid, labels.items(), strict=True):
        bars = axes.barh(X.columns, means[method], color=[figures.ROLE_COLORS[r] for r in roles])
        for trial in trials:
            axes.scatter(trial[method], X.columns, s=5, color=figures.INK)
        axes.set(xlabel=label, xticks=[0, 0.2, 0.4], xlim=(-0.06, 0.5))
        axes.set_title(method, size=11, weight="normal")
    grid[0].invert_yaxis()
    grid[0].set_ylabel("feature (a dot for each seed)")
    legend = {figures.ROLE_NAMES[role]: bar for role, bar in zip(roles, bars, strict=True)}
    figure.legend(legend.values(), legend.keys(), loc="outside lower center", ncols=3)
    figure.suptitle("Which method finds the informative features?")
    plt.show()
    return means.round(2) + 0.0  # adding 0.0 turns -0.0 into 0.0


# %% [markdown]
# ## Your answer
#
# In five or six sentences, with numbers from the table:
#
# 1. Which feature does impurity importance overrate most, which does it underrate most, and why?
# 2. Does permutation importance on the training data put that right? Why, or why not?
# 3. The dose has the strongest effect. Does either method show that? What would you measure next?

# %% [markdown] nbgrader={"grade": true, "grade_id": "written", "locked": false, "points": 3, "schema_version": 3, "solution": true}
# Impurity importance overrates `random_id` and underrates `smoker`: on average it puts the ID above
# that informative feature, and held-out permutation importance reverses the order. An ID offers
# hundreds of thresholds, some of which fit the training data by chance, while a binary feature
# offers one. On the training data the ID still has a permutation importance of about 0.1, because
# the forest has used it to overfit; only on held-out data does it fall to 0. Neither method puts
# `dose` clearly above `age`, since the forest divides its splits between `dose` and `dose_copy`. I
# would permute those two as a group.

# %% [markdown] tags=["rubric"]
# - 1 point: `random_id` is overrated and `smoker` underrated, because a feature of high cardinality
#   offers many more thresholds.
# - 1 point: the ID still scores on the training data, which the forest has overfitted; it takes
#   held-out data to bring it to 0.
# - 1 point: in both methods the redundant feature takes part of the dose's credit; use grouped
#   permutation, or drop one of the two and refit.

# %% [markdown] tags=["discussion"]
# **They disagree about the ID and `smoker`.** These have the highest and the lowest rank gap.
# Impurity importance gives `random_id` over a tenth of the credit, which is more than it gives to
# the informative `smoker`. The coin is just as irrelevant as the ID, and gets less than a quarter
# as much. The difference between them is their cardinality. On held-out data both have a
# permutation importance near 0, and `smoker` is well ahead of them.
#
# **Permutation needs held-out data.** On the training data the ID's drop is about 0.1. That is a
# true report: on those rows the forest does rely on the ID, to recall samples that it has memorised.
# The gap between the two drops is a sign of overfitting.
#
# **The two methods can agree and both mislead.** The dose has one and a half times the weight of
# age, and the same spread, yet both methods put the two about level. They examine the same forest,
# and that forest divides its splits between `dose` and the redundant `dose_copy`. Chapter 7's
# grouped permutation is the remedy.

# %% tags=["discussion"]
assert means["rank gap"].idxmax() == "random_id" and means["rank gap"].idxmin() == "smoker"
lead = means.loc["random_id"] - means.loc["smoker"]
assert lead["impurity"] > 0.02 and lead["held-out"] < -0.05
assert means.loc["random_id", "impurity"] > max(0.1, 4 * means.loc["coin", "impurity"])
assert means.loc[["random_id", "coin"], "held-out"].abs().max() < 0.015
assert abs(means.loc["random_id", "training"] - 0.1) < 0.025
assert (means.loc["dose"] - means.loc["age"])[["impurity", "held-out"]].abs().max() < 0.045

# %% [markdown]
# ## Your progress

# %%
exercise.progress()
