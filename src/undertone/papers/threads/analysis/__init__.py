"""From predictions and effects to the statistics behind the claims."""
