"""The dialogue layer shared by all front ends: it maps typed events to typed replies."""
