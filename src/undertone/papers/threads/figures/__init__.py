"""The study's figures. Each module has the table that it draws, its caption and the drawing."""
