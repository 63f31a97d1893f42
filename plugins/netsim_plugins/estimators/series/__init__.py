"""What the estimators of edges share when they work on a series, which may have gaps."""
