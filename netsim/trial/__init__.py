"""One trial, step by step, and one learner's answer."""
