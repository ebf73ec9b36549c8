"""From labels to trained models, their success rates, and exports."""
