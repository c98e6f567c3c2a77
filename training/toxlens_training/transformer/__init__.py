"""Fine-tuning of XLM-R and its compact relatives."""
