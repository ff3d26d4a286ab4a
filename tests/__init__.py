import gc

# As `spine` does, and as early: its API and its worker run in this process.
gc.set_threshold(100_000, 20, 100)
