"""Reading the tables that users bring, in the forms in which people save them."""
