"""From TOML to a checked scenario, with the points of its sweep."""
