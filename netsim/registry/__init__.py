"""Finding components: the hook, discovery, and look-up by kind and name."""
