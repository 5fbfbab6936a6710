"""The dialogue and its front ends."""
