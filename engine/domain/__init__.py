"""Value types shared by the whole engine. This package imports no other engine package."""
