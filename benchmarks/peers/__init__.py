"""The other serving frameworks. Each `*_app` runs in its own environment, without rotordx."""
