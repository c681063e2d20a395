"""How much room there is among the objects: for the tool, and for each of them."""
