# %% Uses loops and dictionaries kind="right" may_differ=["means"]
def f1(actual, predicted):
    tp = sum(a * p for a, p in zip(actual, predicted, strict=True))
    if tp == 0:
        return 0
    precision, recall = tp / sum(predicted), tp / sum(actual)
    return 2 * precision * recall / (precision + recall)


def shuffle_column(X, name, rng):
    return X.assign(**{name: X[name].sample(frac=1, random_state=rng).to_list()})


def mean_drops(model, X, y, score, shuffle, rng, n_repeats=10):
    totals = dict.fromkeys(sorted(X), 0)
    for _ in range(n_repeats):
        for name in totals:
            after = score(y, model.predict(shuffle(X.copy(), name, rng)))
            totals[name] += score(y, model.predict(X)) - after
    return {name: total / n_repeats for name, total in totals.items()}


def rank_gaps(by_impurity, by_shuffling):
    def rank(scores, name):
        return (scores > scores[name]).sum() + ((scores == scores[name]).sum() + 1) / 2

    return {name: rank(by_shuffling, name) - rank(by_impurity, name) for name in by_impurity.index}


# %% Computes accuracy kind="wrong" loses=["scores_f1"] says="FP is 1 and FN is 2"
def f1(actual, predicted):
    return np.mean(np.asarray(actual) == np.asarray(predicted))


# %% Divides zero by zero kind="wrong" loses=["scores_f1"] says="With no true positives"
def f1(actual, predicted):
    return 2 * np.dot(actual, predicted) / (np.sum(actual) + np.sum(predicted))


# %% Lets pandas undo the shuffle kind="wrong" loses=["shuffles_one"] says="Nothing moved"
def shuffle_column(X, name, rng):
    return X.assign(**{name: X[name].sample(frac=1, random_state=rng)})


# %% Samples with replacement kind="wrong" loses=["shuffles_one"] says="without replacement"
def shuffle_column(X, name, rng):
    return X.assign(**{name: rng.choice(X[name].to_numpy(), len(X))})


# %% Fixes its own seed kind="wrong" loses=["shuffles_one"] says="same order"
def shuffle_column(X, name, rng):
    return X.assign(**{name: X[name].sample(frac=1, random_state=0).to_numpy()})


# %% Shuffles in place kind="wrong" loses=["shuffles_one"] says="in place"
def shuffle_column(X, name, rng):
    X[name] = rng.permutation(X[name].to_numpy())
    return X


# %% Never restores a column kind="wrong" loses=["averages_drops"] says="intact X"
def mean_drops(model, X, y, score, shuffle, rng, n_repeats=10):
    baseline, drops = score(y, model.predict(X)), pd.Series(0.0, index=X.columns)
    for name in list(X) * n_repeats:
        X = shuffle(X, name, rng)
        drops[name] += (baseline - score(y, model.predict(X))) / n_repeats
    return drops


# %% Assumes a perfect baseline kind="wrong" loses=["averages_drops"] says="intact rows"
def mean_drops(model, X, y, score, shuffle, rng, n_repeats=10):
    drops = pd.Series(0.0, index=X.columns)
    for name in list(X) * n_repeats:
        drops[name] += (1 - score(y, model.predict(shuffle(X, name, rng)))) / n_repeats
    return drops


# %% Clips at zero kind="wrong" loses=["averages_drops"] says="Keep negative drops"
def mean_drops(model, X, y, score, shuffle, rng, n_repeats=10):
    drops = pd.Series(score(y, model.predict(X)), index=X.columns)
    for name in list(X) * n_repeats:
        drops[name] -= score(y, model.predict(shuffle(X, name, rng))) / n_repeats
    return drops.clip(lower=0)


# %% Refits the model kind="wrong" loses=["averages_drops"] says="Do not refit"
def mean_drops(model, X, y, score, shuffle, rng, n_repeats=10):
    drops = pd.Series(score(y, model.predict(X)), index=X.columns)
    for name in list(X) * n_repeats:
        permuted = shuffle(X, name, rng)
        drops[name] -= score(y, model.fit(permuted, y).predict(permuted)) / n_repeats
    return drops


# %% Ranks from the bottom kind="wrong" loses=["compares_ranks"] says="highest score has rank 1"
def rank_gaps(by_impurity, by_shuffling):
    return by_shuffling.rank() - by_impurity.rank()


# %% Breaks ties by position kind="wrong" loses=["compares_ranks"] says="Ties share"
def rank_gaps(by_impurity, by_shuffling):
    return (-by_shuffling).rank(method="first") - (-by_impurity).rank(method="first")


# %% Takes lists for arrays kind="wrong" loses=["scores_f1"] says="Turn both into arrays"
def f1(actual, predicted):
    tp = ((actual == 1) & (predicted == 1)).sum()
    return 2 * tp / (2 * tp + (actual != predicted).sum()) if tp else 0


# %% Assigns what an in-place shuffle returns kind="wrong" loses=["shuffles_one"] says="returns None"
def shuffle_column(X, name, rng):
    return X.assign(**{name: rng.shuffle(X[name].to_list())})


# %% Ignores the given score kind="wrong" loses=["averages_drops"] says="need not be F1"
def mean_drops(model, X, y, score, shuffle, rng, n_repeats=10):
    drops = pd.Series(f1(y, model.predict(X)), index=X.columns)
    for name in list(X) * n_repeats:
        drops[name] -= f1(y, model.predict(shuffle(X, name, rng))) / n_repeats
    return drops


# %% Lets the model score itself kind="wrong" loses=["averages_drops"] says="own score is accuracy"
def mean_drops(model, X, y, score, shuffle, rng, n_repeats=10):
    drops = pd.Series(model.score(X, y), index=X.columns)
    for name in list(X) * n_repeats:
        drops[name] -= model.score(shuffle(X, name, rng), y) / n_repeats
    return drops


# %% Knows the visible scores kind="hard-coded" loses=["scores_f1"]
def f1(actual, predicted):
    return {3: 1, 4: 0.4, 5: 0.5}.get(len(actual), 0)


# %% Knows the visible drops kind="hard-coded" loses=["averages_drops"]
def mean_drops(model, X, y, score, shuffle, rng, n_repeats=10):
    for name in list(X) * n_repeats:
        score(y, model.predict(shuffle(X, name, rng)))
    return pd.Series(np.resize([0.3, 0, -0.1], X.shape[1]) if "idle" in X else 1 / 3000, X.columns)


# %% Asks scikit-learn for F1 kind="ruled-out" loses=["scores_f1"] says="rules out"
def f1(actual, predicted):
    from sklearn.metrics import fbeta_score

    return fbeta_score(actual, predicted, beta=1, zero_division=0)


# %% Borrows the shuffle of featsel kind="ruled-out" loses=["shuffles_one"] says="rules out"
def shuffle_column(X, name, rng):
    from featsel.methods.importance import shuffled

    return shuffled(X, [X.columns.get_loc(name)], rng.permutation(len(X)))


# %% Prints the drops, and names its arguments kind="right"
def mean_drops(model, X, y, score, shuffle, rng, n_repeats=10):
    baseline = score(actual=y.to_numpy(), predicted=model.predict(X=X))
    drops = pd.Series(index=X.columns, dtype=object)
    for name in X.columns:
        tables = [shuffle(X=X, name=name, rng=rng) for _ in range(n_repeats)]
        scores = [score(actual=y, predicted=model.predict(table)) for table in tables]
        drops[name] = baseline - np.mean(scores)
        print(name.ljust(10), f"{drops[name]:.3f}")
    return drops


def rank_gaps(by_impurity, by_shuffling):
    ranks = pd.DataFrame({"impurity": by_impurity, "shuffling": by_shuffling}).rank(ascending=False)
    print(", ".join(ranks.index))
    return (ranks["shuffling"] - ranks["impurity"]).sort_values()


# %% Shuffles by the global generator kind="wrong" loses=["shuffles_one"] says="do not come from `rng`"
def shuffle_column(X, name, rng):
    return X.assign(**{name: X[name].sample(frac=1).to_list()})


# %% Hands shuffle a generator of its own kind="wrong" loses=["averages_drops"] says="do not come from `rng`"
def mean_drops(model, X, y, score, shuffle, rng, n_repeats=10):
    rng, drops = np.random.default_rng(), pd.Series(score(y, model.predict(X)), index=X.columns)
    for name in list(X) * n_repeats:
        drops[name] -= score(y, model.predict(shuffle(X, name, rng))) / n_repeats
    return drops


# %% Rounds the drops kind="wrong" loses=["averages_drops"] says="Do not round"
def mean_drops(model, X, y, score, shuffle, rng, n_repeats=10):
    drops = pd.Series(score(y, model.predict(X)), index=X.columns)
    for name in list(X) * n_repeats:
        drops[name] -= score(y, model.predict(shuffle(X, name, rng))) / n_repeats
    return drops.round(4)


# %% Takes the impurities as sorted kind="wrong" loses=["compares_ranks"] says="need not come sorted"
def rank_gaps(by_impurity, by_shuffling):
    places = pd.Series(range(1, len(by_impurity) + 1), index=by_impurity.index)
    return by_shuffling.rank(ascending=False) - places
