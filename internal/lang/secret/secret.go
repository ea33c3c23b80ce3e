// Package secret is the one judge of what is a secret. Every output, store and edit asks it.
//
// A [Set] learns of secrets in three ways. Some are known by where they go, such as a Secret's
// data, or because source says secret(). Some are guessed from their names and forms (guess.go),
// unless source says plain(). And some are met on the live system. From then on the set
// recognizes whatever holds one, by its text, or was derived from one, by its origin.
package secret

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A tier is the way in which a secret was learnt. A digest must be the same in every run,
// so it can leave out only the tiers that follow from source.
type tier uint8

const (
	known tier = iota
	guessed
	live
	tiers
)

// A Set holds the secrets of one run. The zero Set is empty, and it is safe for concurrent use.
type Set struct {
	mu     sync.RWMutex
	stores [tiers]store
	// standIns take the place of secrets that are not known.
	standIns store
	// outside holds the notes of the parameters and variables that went into a secret.
	outside map[string]bool
}

// Add records every leaf of a declared value as a secret, and masks the source that wrote it.
func (s *Set) Add(v value.Value) { s.addLeaves(known, v) }

// AddLive is [Set.Add] for a value that was read from a target.
func (s *Set) AddLive(v value.Value) { s.addLeaves(live, v) }

// AddStandIn records that a scalar only takes the place of a secret that is not known.
func (s *Set) AddStandIn(v value.Value) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.standIns.add(v, false)
}

// IsStandIn reports whether any leaf of v was made from a stand-in, so that its true value is not known.
func (s *Set) IsStandIn(v value.Value) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if len(s.standIns.leaves) == 0 {
		return false
	}
	for _, leaf := range v.Leaves() {
		if s.standIns.derived(leaf.Origin) || s.standIns.isQuotedIn(leaf.Str()) {
			return true
		}
	}
	return false
}

// AddText records a secret that no source wrote.
func (s *Set) AddText(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stores[known].addText(text)
}

func (s *Set) addLeaves(to tier, v value.Value) {
	for path, leaf := range v.Leaves() {
		if !leaf.Container() && !leaf.Nullish() {
			s.add(to, leaf, isNameOfSomething(path.Last()))
		}
	}
}

// isNameOfSomething reports whether a key, such as user or database, is for a name that is no secret in itself.
func isNameOfSomething(key string) bool {
	return slices.ContainsFunc([]string{"user", "name", "host", "database", "db"}, func(ending string) bool { return endsWith(key, ending) })
}

// add records one scalar. mayBeName means that if it is a plain word, other uses of that word are no secrets.
func (s *Set) add(to tier, leaf value.Value, mayBeName bool) {
	mask(leaf.Origin)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stores[to].add(leaf, mayBeName)
	leaf.Origin.Walk(func(o *value.Origin) bool {
		if o.How == value.External {
			s.outside = with(s.outside, o.Note)
		}
		return true
	})
}

func mask(origin *value.Origin) {
	origin.Walk(func(o *value.Origin) bool {
		switch o.How {
		case value.Literal, value.TemplateText, value.Unknown:
			maskNamesakes(o.Span)
			o.Span.Mask()
		case value.Chosen, value.Defaulted, value.External:
			// What was passed over would be the secret in another environment.
			o.Passed.Mask()
			mask(o.From)
			return false
		}
		return true
	})
}

// ComesFrom reports whether the parameter or variable of a name went into a secret, in whatever form.
func (s *Set) ComesFrom(name string) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for note := range s.outside {
		if strings.HasSuffix(note, " "+name) {
			return true
		}
	}
	return false
}

// Holds reports whether the scalar v is a secret, contains one, or was derived from one.
func (s *Set) Holds(v value.Value) bool { return s.holds(v, live) }

func (s *Set) holds(v value.Value, upTo tier) bool {
	if v.Container() {
		return false
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	for t := range upTo + 1 {
		if s.stores[t].derived(v.Origin) || s.stores[t].isQuotedIn(v.Str()) {
			return true
		}
	}
	return false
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

// MaskCopies masks the literals behind v that repeat the text of a secret.
func (s *Set) MaskCopies(v value.Value) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if len(s.stores[known].texts)+len(s.stores[guessed].texts) == 0 {
		return
	}
	repeats := func(text string) bool { return s.stores[known].isQuotedIn(text) || s.stores[guessed].isQuotedIn(text) }
	for _, leaf := range v.Leaves() {
		if !repeats(leaf.Str()) {
			continue
		}
		leaf.Origin.Walk(func(o *value.Origin) bool {
			isWritten := o.How == value.Literal || o.How == value.TemplateText || o.How == value.Unknown
			if isWritten && repeats(o.Span.Text()) {
				o.Span.Mask()
			}
			return true
		})
	}
}

// Hide returns a copy of v with (secret) for each leaf that the set [Set.Holds].
func (s *Set) Hide(v value.Value) value.Value { return s.hide(v, live) }

// HideDeclared is [Set.Hide] by source alone, whatever has been read since. Digests are taken of such a copy.
func (s *Set) HideDeclared(v value.Value) value.Value { return s.hide(v, guessed) }

// HideKnown is [Set.HideDeclared] without the guesses. The first release took its digests of such a copy.
func (s *Set) HideKnown(v value.Value) value.Value { return s.hide(v, known) }

func (s *Set) hide(v value.Value, upTo tier) value.Value {
	return v.Map(func(leaf value.Value) value.Value {
		if s.holds(leaf, upTo) {
			return value.String(source.Masked).From(leaf.Origin)
		}
		return leaf
	})
}

// HasGuesses reports whether [Set.HideKnown] may differ from [Set.HideDeclared].
func (s *Set) HasGuesses() bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return len(s.stores[guessed].leaves) > 0
}

// Known returns a set whose [Set.Hide] is [Set.HideKnown].
func (s *Set) Known() *Set {
	s.mu.RLock()
	defer s.mu.RUnlock()
	st := &s.stores[known]
	copied := store{
		texts: maps.Clone(st.texts), lengths: maps.Clone(st.lengths), words: maps.Clone(st.words),
		written: maps.Clone(st.written), leaves: maps.Clone(st.leaves),
	}
	return &Set{stores: [tiers]store{known: copied}}
}

// Redact returns a message with (secret) for each secret in it.
func (s *Set) Redact(message string) string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	var clean strings.Builder
	for message != "" {
		size := 0
		for t := range tiers {
			size = max(size, s.stores[t].longestAt(message, minInMessage))
		}
		if size > 0 {
			clean.WriteString(source.Masked)
		} else {
			clean.WriteByte(message[0])
		}
		message = message[max(size, 1):]
	}
	return clean.String()
}
