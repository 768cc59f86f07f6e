"""How good is this subset? Metrics, the default models, held-out scores and curves."""
