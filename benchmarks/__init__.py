"""rotordx beside other serving frameworks, against its targets. See docs/performance.md."""
