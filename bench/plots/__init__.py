"""Pictures of what bench/run saved."""
