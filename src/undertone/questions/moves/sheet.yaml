# What stands above the labelling sheet. Model-written.
instructions:
  - Each row has a post, and the earlier post that it answers. Say yes or no for the post, in every empty cell.
  - Work from the top, and write ? if you cannot tell. Leave the codes as they are, then save and return this file.
defined: "{name}: {definition}"
