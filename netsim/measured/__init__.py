"""A scenario's ``[data]``: from the tables that a user has to a signal and a truth."""
