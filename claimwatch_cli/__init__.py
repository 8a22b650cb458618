"""The command-line interface: argument parsing and terminal output.

A command imports the pipeline and the Kafka clients in its body, so that `claimwatch --help` starts quickly.
"""
