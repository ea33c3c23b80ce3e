// Package secret remembers which values are secrets, so that whatever holds one,
// or was derived from one, can be hidden before it is shown or stored.
package secret

import (
	"encoding/base64"
	"slices"
	"strings"
	"sync"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// Searching for a secret's text finds it where no origin leads. A short text
// would also match what is no secret, so there is a least length: a lower one
// for messages from servers, where a false match costs little.
const (
	minInMessage = 4
	minInValue   = 8
)

// A Set holds the secrets of one run. The zero Set is empty, and it is safe for concurrent use.
type Set struct {
	mu    sync.Mutex
	texts map[string]bool
	// lengths are those of the texts, by their first bytes, so that a search does not slow down with their number.
	lengths map[string][]int
	written map[source.Span]bool // the expressions that made them
	words   map[string]bool      // see noteWord
}

// Add records every leaf of v as a secret, and masks the source that wrote it.
// v may be declared or live.
func (s *Set) Add(v value.Value) {
	for path, leaf := range v.Leaves() {
		if leaf.Container() || leaf.Nullish() {
			continue
		}
		s.noteWord(path.Last(), leaf.Text())
		s.AddText(leaf.Text())
		mask(leaf.Origin)
		for o := leaf.Origin.Bare(); o != nil && o.How != value.Added; o = soleInput(o).Bare() {
			if o.Span.IsZero() {
				continue
			}
			s.mu.Lock()
			if s.written == nil {
				s.written = map[source.Span]bool{}
			}
			s.written[o.Span] = true
			s.mu.Unlock()
		}
	}
}

// soleInput returns the one value that o merely encodes, which is as secret as o is, or nil.
func soleInput(o *value.Origin) *value.Origin {
	if o.How != value.Computed {
		return nil
	}
	inputs := slices.DeleteFunc(slices.Clone(o.Inputs), func(in value.Value) bool {
		return in.Origin == nil || slices.Contains([]string{"base64", "hex", "utf8", "utf-8"}, in.Str())
	})
	if len(inputs) != 1 || inputs[0].Kind() == value.KindNumber || inputs[0].Kind() == value.KindBool {
		return nil
	}
	return inputs[0].Origin
}

func mask(origin *value.Origin) {
	origin.Walk(func(o *value.Origin) bool {
		switch o.How {
		case value.Literal, value.TemplateText, value.Unknown:
			maskNamesakes(o.Span)
			o.Span.Mask()
		case value.Chosen, value.Defaulted, value.External:
			o.Passed.Mask()
			mask(o.From)
			return false
		}
		return true
	})
}

// AddText records a secret that no source wrote, with its escaped and base64 forms.
func (s *Set) AddText(text string) {
	if len(text) < minInMessage {
		return
	}
	quoted := value.String(text).JSON()
	forms := []string{text, quoted[1 : len(quoted)-1], strings.TrimSpace(text), base64.StdEncoding.EncodeToString([]byte(text))}
	if plain, err := base64.StdEncoding.DecodeString(text); err == nil {
		forms = append(forms, string(plain))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.texts == nil {
		s.texts, s.lengths = map[string]bool{}, map[string][]int{}
	}
	for _, form := range forms {
		if len(form) < minInMessage {
			continue
		}
		s.texts[form] = true
		if start := form[:min(len(form), minInValue)]; !slices.Contains(s.lengths[start], len(form)) {
			s.lengths[start] = append(s.lengths[start], len(form))
		}
	}
}

// longestAt returns the length of the longest secret that text starts with, if that is at least least.
func (s *Set) longestAt(text string, least int) (size int) {
	for n := min(len(text), minInValue); n >= least && size == 0; n-- {
		for _, length := range s.lengths[text[:n]] {
			if length <= len(text) && s.texts[text[:length]] {
				size = max(size, length)
			}
		}
	}
	return size
}

// Holds reports whether the scalar v is a secret, contains one, or was derived from one.
func (s *Set) Holds(v value.Value) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if v.Container() || len(s.written)+len(s.texts) == 0 {
		return false
	}
	return s.derived(v.Origin) || s.quotedIn(v.Str())
}

func (s *Set) quotedIn(text string) bool {
	for ; len(text) >= minInValue; text = text[1:] {
		if size := s.longestAt(text, minInValue); size > 0 && !s.words[text[:size]] {
			return true
		}
	}
	return false
}

// MaskCopies masks the literals behind v that repeat the text of a secret.
func (s *Set) MaskCopies(v value.Value) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.texts) == 0 {
		return
	}
	for _, leaf := range v.Leaves() {
		if !s.quotedIn(leaf.Str()) {
			continue
		}
		leaf.Origin.Walk(func(o *value.Origin) bool {
			if (o.How == value.Literal || o.How == value.TemplateText || o.How == value.Unknown) && s.quotedIn(o.Span.Text()) {
				o.Span.Mask()
			}
			return true
		})
	}
}

// noteWord remembers whether text is only ever a plain word that names something,
// such as the user postgres. An image or a label with that word in it is no secret.
func (s *Set) noteWord(key, text string) {
	if plain, err := base64.StdEncoding.DecodeString(text); err == nil && isWord(string(plain)) {
		text = string(plain)
	} else if !isWord(text) {
		return
	}
	names := slices.ContainsFunc([]string{"user", "name", "host", "database", "db"}, func(ending string) bool {
		return strings.HasSuffix(strings.ToLower(key), ending)
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.words == nil {
		s.words = map[string]bool{}
	}
	before, seen := s.words[text]
	s.words[text] = names && (before || !seen)
}

func isWord(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < 'a' || r > 'z' })
}

func (s *Set) derived(origin *value.Origin) (found bool) {
	origin.Walk(func(o *value.Origin) bool {
		if o.How == value.Chosen || o.How == value.Defaulted {
			found = found || s.derived(o.From)
			return false
		}
		found = found || o.How != value.Added && s.written[o.Span]
		return !found
	})
	return found
}

// Within reports whether any leaf of v is one that the set [Set.Holds].
func (s *Set) Within(v value.Value) bool {
	for _, leaf := range v.Leaves() {
		if s.Holds(leaf) {
			return true
		}
	}
	return false
}

// Hide returns a copy of v with (secret) for each leaf that the set [Set.Holds].
// Digests are taken of such a copy.
func (s *Set) Hide(v value.Value) value.Value {
	return v.Map(func(leaf value.Value) value.Value {
		if s.Holds(leaf) {
			return value.String(source.Masked).From(leaf.Origin)
		}
		return leaf
	})
}

// Redact returns a message with (secret) for each secret in it.
func (s *Set) Redact(message string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var clean strings.Builder
	for message != "" {
		size := s.longestAt(message, minInMessage)
		if size > 0 {
			clean.WriteString(source.Masked)
		} else {
			clean.WriteByte(message[0])
		}
		message = message[max(size, 1):]
	}
	return clean.String()
}
