"""Finding where a mean reaches a level, with no grid."""
