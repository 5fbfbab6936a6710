"""Clients and parsers for the live services: Wikidata, Wikipedia and Open Library."""
