"""From text to arrays: words, bags of words, and measures of style."""
