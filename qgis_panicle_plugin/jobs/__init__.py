"""One module for each command: it checks the inputs, joins the stages, and writes."""
