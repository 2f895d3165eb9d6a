"""The order in which nodes run, and the threads that run them."""
