"""The model registry, the model wrappers, the requests that tasks yield, and the scheduler that batches them."""
