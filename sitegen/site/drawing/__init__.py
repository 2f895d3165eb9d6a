"""The geometry of diagrams and charts."""
