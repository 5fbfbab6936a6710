"""A one-hidden-layer network over the base scores, item features and user context.

hidden = relu(input_weights x + context_weights context + biases)
score = skip_weights · x + output_weights · hidden
"""

from typing import NamedTuple

import numpy as np

from docentbot.engine.domain.arrays import Floats

# Items are scored in batches of this size, so that the hidden layer stays in the CPU cache.
ITEM_BATCH_SIZE = 4_096


class StackingNetwork(NamedTuple):
    """The network's parameters. Each field is saved as an array file of the same name."""

    skip_weights: Floats
    input_weights: Floats
    context_weights: Floats
    biases: Floats
    output_weights: Floats

    def compute_logits(self, inputs: Floats, context: Floats) -> Floats:
        """Return a logit for each item column of `inputs`, given the user's `context`."""
        # relu(h + b) is max(h, -b) + b, which takes one pass over the hidden layer instead of two.
        thresholds = -self._compute_hidden_biases(context)
        logits: Floats = self.skip_weights @ inputs - self.output_weights @ thresholds
        for start in range(0, len(logits), ITEM_BATCH_SIZE):
            batch = slice(start, start + ITEM_BATCH_SIZE)
            hidden = self.input_weights @ inputs[:, batch]
            logits[batch] += self.output_weights @ np.maximum(hidden, thresholds, out=hidden)
        return logits

    def compute_mean_gradients(self, start: Floats, end: Floats, context: Floats) -> Floats:
        """Return each input's mean gradient on the straight path from `start` to `end`.

        Multiplied by `end - start`, these sum exactly to the change in the logit.
        """
        start_hidden, end_hidden = (
            self.input_weights @ inputs + self._compute_hidden_biases(context)
            for inputs in (start, end)
        )
        relu_slopes = compute_secant_slopes(
            start_hidden, end_hidden, np.maximum(start_hidden, 0), np.maximum(end_hidden, 0)
        )
        gradients: Floats = (
            self.skip_weights[:, None] + (self.input_weights.T * self.output_weights) @ relu_slopes
        )
        return gradients

    def _compute_hidden_biases(self, context: Floats) -> Floats:
        """Return the hidden layer's biases for `context`, as a column vector."""
        hidden_biases: Floats = (self.context_weights @ context + self.biases)[:, None]
        return hidden_biases


def compute_secant_slopes(x_start: Floats, x_end: Floats, y_start: Floats, y_end: Floats) -> Floats:
    """Return `(y_end - y_start) / (x_end - x_start)`, or 0 where the denominator is 0."""
    x_delta = x_end - x_start
    slopes: Floats = np.divide(
        y_end - y_start, x_delta, out=np.zeros_like(x_delta), where=x_delta != 0
    )
    return slopes
