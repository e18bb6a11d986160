"""The network: its files, its torch module, and its forward pass for play."""
