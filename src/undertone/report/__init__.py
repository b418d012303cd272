"""The ledger, the figure style and the HTML page. They know the studies only by their tables."""
