"""Think and Twin. They read as their caller, and change nothing but what the caller saves."""
