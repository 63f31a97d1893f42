"""Running trials: one, a batch, and a whole study that can be resumed."""
