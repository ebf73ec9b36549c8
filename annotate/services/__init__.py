"""What Headtail does. Pages, commands and the API all call these functions."""
