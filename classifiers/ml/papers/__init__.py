"""The models of three papers on offensive Tamil and Malayalam, each with its own preprocessing."""
