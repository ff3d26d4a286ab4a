"""The first revision, a module for each area. Once released, none of this may change."""
