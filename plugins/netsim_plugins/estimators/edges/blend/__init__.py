"""The estimator ``blend``: Granger, less the bias that lag differences reveal."""
