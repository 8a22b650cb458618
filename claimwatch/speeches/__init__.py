"""Speeches: fragment joining, the state between records, topic segmentation and passage search."""
