"""Finding the formulas in a LaTeX draft: its tokens, its macros, its formulas and their chains."""
