"""Measures and fits recommendation from requests that people wrote."""
