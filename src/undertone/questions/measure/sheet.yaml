# What stands above the labelling sheet. Model-written.
- Read each text, and fill in the empty cells beside it. Write ? if you cannot tell.
- Work from the top, without sorting or skipping rows. Leave the other columns as they are, then save and return this file.
