"""The loop that steps a dynamical system through time, for built-ins and plugins alike."""
