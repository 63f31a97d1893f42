"""How ``var`` is computed: its path, its sample moments and its true covariances."""
