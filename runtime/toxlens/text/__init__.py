"""Text as the models see it. Training imports these modules too, so that it cannot drift from serving."""
