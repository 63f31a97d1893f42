"""The three boosted estimators of centrality, which split responses into two parts."""
