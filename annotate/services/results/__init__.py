"""Labels to run to rates, predictions and exports."""
