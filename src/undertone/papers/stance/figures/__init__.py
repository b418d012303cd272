"""The study's figures. Each module has a figure's table, its caption and its drawing."""
