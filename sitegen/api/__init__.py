"""One thin module for each public function. The work is in `pipeline/`."""
