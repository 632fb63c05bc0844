"""The contract between the orchestrator and an operator's folder."""
