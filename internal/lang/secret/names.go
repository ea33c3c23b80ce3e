package secret

import (
	"regexp"
	"strings"
	"sync"

	"github.com/cantor-iac/cantor/internal/lang/source"
)

// tokenPattern cuts up source that may not parse: a string that is not closed ends with its line.
var tokenPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`//.*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|` + "`(?s:\\\\.|[^`\\\\])*`?" + `|[\w$]+|=>|[=!]==?|\S`)
})

// maxSearched is the size of the largest file that is searched beyond the span in question. Its tokens take far more memory than its text.
const maxSearched = 2 << 20

// MaskLikely masks the strings within some spans that look as if they were meant for
// a secret. It is for source whose values reached no resource, so that no origin
// tells: it goes by the names of calls, keys and the constants that those use.
func MaskLikely(spans ...source.Span) {
	found := map[source.Span][]source.Span{} // by what was searched
	for _, within := range spans {
		if within.IsZero() {
			continue
		}
		searched := within.File.Span(0, len(within.File.Text))
		if len(within.File.Text) > maxSearched {
			searched = within
		}
		if _, isSearched := found[searched]; !isSearched {
			found[searched] = likelyStrings(searched)
		}
		for _, token := range found[searched] {
			if within.Contains(token) {
				token.Mask()
			}
		}
	}
}

func likelyStrings(searched source.Span) (likely []source.Span) {
	var tokens []source.Span
	for _, at := range tokenPattern().FindAllStringIndex(searched.Text(), -1) {
		start := int(searched.Start)
		if token := searched.File.Span(start+at[0], start+at[1]); !strings.HasPrefix(token.Text(), "//") && !strings.HasPrefix(token.Text(), "/*") {
			tokens = append(tokens, token)
		}
	}
	used := map[string]bool{}
	for range 2 { // a constant stands before its use
		for _, token := range secretValues(tokens, used) {
			if text := token.Text(); !strings.ContainsAny(text[:1], "\"'`") {
				used[text] = true
			} else {
				likely = append(likely, token)
			}
		}
	}
	return likely
}

// secretValues returns the tokens, other than keys, that are passed or assigned to a name that suggests a secret or is in used.
func secretValues(tokens []source.Span, used map[string]bool) (values []source.Span) {
	type level struct{ inherited, secret bool }
	levels := []level{{}}
	previous := ""
	for i, token := range tokens {
		text := token.Text()
		now := &levels[len(levels)-1]
		switch text {
		case "(", "[", "{":
			secret := now.secret || text == "(" && Likely(previous, "text")
			levels = append(levels, level{secret, secret})
		case ")", "]", "}":
			levels = levels[:max(1, len(levels)-1)]
		case ",", ";", "const", "let", "export", "import":
			now.secret = now.inherited
		case ":", "=":
			now.secret = now.secret || Likely(strings.Trim(previous, `"'`), "text") || text == "=" && used[previous]
		default:
			isKey := (previous == "{" || previous == ",") && i+1 < len(tokens) && tokens[i+1].Text() == ":"
			if now.secret && !isKey || Recognizable(text) {
				values = append(values, token)
			}
		}
		previous = text
	}
	return values
}

// maskNamesakes masks the strings that stand under the same key as a secret
// literal, if the key is named like a secret: they are those of other environments.
func maskNamesakes(literal source.Span) {
	if !literal.Own() || len(literal.MaskedWithin()) > 0 {
		return
	}
	const between = "\"': =\t"
	file := literal.File
	before := strings.TrimRight(file.Text[:literal.Start], between)
	key := before[strings.LastIndexAny(before, between+"{,(.\n")+1:]
	if !Likely(key, "text") {
		return
	}
	for at := 0; ; {
		found := strings.Index(file.Text[at:], key)
		if found < 0 {
			return
		}
		at += found + len(key)
		rest, isKey := strings.CutPrefix(strings.TrimLeft(file.Text[at:], "\"' "), ":")
		if rest = strings.TrimLeft(rest, " \t"); isKey && strings.ContainsAny(rest[:min(len(rest), 1)], "\"'`") {
			start := len(file.Text) - len(rest)
			file.Span(start, start+len(tokenPattern().FindString(rest))).Mask()
		}
	}
}
