"""Each figure: the table that it draws, its caption, and the drawing."""
