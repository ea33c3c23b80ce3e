package entity

import "strings"

const placeholderStart = "(known after apply: "

// Placeholder returns the text that stands for another target's output until that has a value.
func Placeholder(output string) string { return placeholderStart + output + ")" }

// HasPlaceholder reports whether text holds a [Placeholder].
func HasPlaceholder(text string) bool { return strings.Contains(text, placeholderStart) }
