"""From evidence to a verdict. Nothing here runs a measure, or writes a sentence."""
