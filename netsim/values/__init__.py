"""The values that flow between the steps of a trial."""
