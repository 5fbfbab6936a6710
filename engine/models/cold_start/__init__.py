"""Item cold start: predicts, from their facts, the model parameters of items without ratings."""
