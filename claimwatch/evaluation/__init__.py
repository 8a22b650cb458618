"""Measures the accuracy and the speed of the pipeline on labelled data."""
