"""Running the estimators on measured series."""
