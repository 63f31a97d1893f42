"""The result of a study: its dataset, storage, summaries and plots."""
