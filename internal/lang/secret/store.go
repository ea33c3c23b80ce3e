package secret

import (
	"encoding/base64"
	"slices"
	"strings"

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

// A store holds the secrets of one tier.
type store struct {
	texts map[string]bool
	// lengths are those of the texts, by their first bytes, so that a search does not slow down with their number.
	lengths map[string][]int
	// words are true for the texts that are only ever a plain word that names something,
	// such as the user postgres. An image or a label with that word in it is no secret.
	words map[string]bool
	// written are the expressions that made the secrets.
	written map[source.Span]bool
	// leaves are the secrets' own origins, which tell them even while they are not worked out.
	leaves map[*value.Origin]bool
}

func with[K comparable](set map[K]bool, key K) map[K]bool {
	if set == nil {
		set = map[K]bool{}
	}
	set[key] = true
	return set
}

func (s *store) add(leaf value.Value, mayBeName bool) {
	if leaf.Origin.Bare().Output() != "" {
		// It is hidden in this place. A bucket's name is no secret elsewhere because a function's environment has it.
		s.leaves = with(s.leaves, leaf.Origin)
		return
	}
	s.noteWord(leaf.Text(), mayBeName)
	s.addText(leaf.Text())
	if leaf.Origin != nil && leaf.Origin.How != value.Added {
		s.leaves = with(s.leaves, leaf.Origin)
	}
	for o := leaf.Origin.Bare(); o != nil && o.How != value.Added; o = soleInput(o).Bare() {
		if !o.Span.IsZero() {
			s.written = with(s.written, o.Span)
		}
	}
}

// encodings are the arguments that say how to encode a value, and are no part of it.
var encodings = []string{"base64", "hex", "utf8", "utf-8"}

// soleInput returns the one value that o merely encodes, which is as secret as o is, or nil.
func soleInput(o *value.Origin) *value.Origin {
	if o.How != value.Computed {
		return nil
	}
	inputs := slices.DeleteFunc(slices.Clone(o.Inputs), func(in value.Value) bool {
		return in.Origin == nil || slices.Contains(encodings, in.Str())
	})
	if len(inputs) != 1 || inputs[0].Kind() == value.KindNumber || inputs[0].Kind() == value.KindBool {
		return nil
	}
	return inputs[0].Origin
}

// addText records a text with its escaped and base64 forms.
func (s *store) addText(text string) {
	if len(text) < minInMessage {
		return
	}
	quoted := value.String(text).JSON()
	forms := []string{text, quoted[1 : len(quoted)-1], strings.TrimSpace(text), base64.StdEncoding.EncodeToString([]byte(text))}
	if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
		forms = append(forms, string(decoded))
	}
	if s.lengths == nil {
		s.lengths = map[string][]int{}
	}
	for _, form := range forms {
		if len(form) < minInMessage {
			continue
		}
		s.texts = with(s.texts, form)
		if start := form[:min(len(form), minInValue)]; !slices.Contains(s.lengths[start], len(form)) {
			s.lengths[start] = append(s.lengths[start], len(form))
		}
	}
}

// longestAt returns the length of the longest secret that text starts with, if that is at least least.
func (s *store) longestAt(text string, least int) (size int) {
	for n := min(len(text), minInValue); n >= least && size == 0; n-- {
		for _, length := range s.lengths[text[:n]] {
			if length <= len(text) && s.texts[text[:length]] {
				size = max(size, length)
			}
		}
	}
	return size
}

// isQuotedIn reports whether text repeats a secret, other than a word that source uses as a name.
func (s *store) isQuotedIn(text string) bool {
	for ; len(text) >= minInValue && len(s.texts) > 0; text = text[1:] {
		if size := s.longestAt(text, minInValue); size > 0 && !s.words[text[:size]] {
			return true
		}
	}
	return false
}

func (s *store) noteWord(text string, mayBeName bool) {
	if decoded, err := base64.StdEncoding.DecodeString(text); err == nil && isWord(string(decoded)) {
		text = string(decoded)
	}
	if !isWord(text) {
		return
	}
	wasName, seen := s.words[text]
	s.words = with(s.words, text)
	s.words[text] = mayBeName && (wasName || !seen)
}

func isWord(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < 'a' || r > 'z' })
}

// derived reports whether a value of this origin was made from a secret.
func (s *store) derived(origin *value.Origin) (found bool) {
	if len(s.leaves) == 0 {
		return false
	}
	origin.Walk(func(o *value.Origin) bool {
		// A condition only picks a value, and leaves nothing of itself in it.
		if o.How == value.Chosen || o.How == value.Defaulted {
			found = found || s.derived(o.From)
			return false
		}
		found = found || (o.How == value.Deferred && s.leaves[o]) || (o.How != value.Added && s.written[o.Span])
		return !found
	})
	return found
}
