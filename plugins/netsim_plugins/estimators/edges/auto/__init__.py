"""The default estimator for measured series: many kinds of evidence, weighed by a fitted model."""
