"""From text to arrays: words, bags of words and word pairs, and measures of style."""
