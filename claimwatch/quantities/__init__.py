"""Amounts, periods and units as intervals, and their arithmetic comparison. Parsing is in `claimwatch.language`."""
