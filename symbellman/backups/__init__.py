"""Each textbook formula, written once. On values it computes; on maths trees it shows its working."""
