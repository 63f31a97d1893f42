"""The estimator ``granger_test``: a vector autoregression, with cautious tests."""
