"""The triage role: input topics to the claims topic, with the state of live speeches."""
