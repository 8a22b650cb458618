"""The parts that only generated text needs: Markdown masking, source parsing, tuple comparison and the report."""
