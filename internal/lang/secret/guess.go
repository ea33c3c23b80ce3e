package secret

import (
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// plainNote marks the origin of a value that source has passed through plain().
const plainNote = "plain()"

// Plain returns v marked as what no guess may take for a secret. What it is made of stays as secret as it was.
func Plain(v value.Value, at source.Span) value.Value {
	return v.Map(func(leaf value.Value) value.Value {
		return leaf.From(value.Wrap(value.Chosen, at, value.Detail{From: leaf.Origin, Remarks: &value.Remarks{Note: plainNote}}))
	})
}

// IsPlain reports whether source has marked the scalar v with plain().
func IsPlain(v value.Value) bool {
	for o := v.Origin; o != nil && o.Basis != nil; o = o.From {
		if o.How == value.Chosen && o.Note == plainNote {
			return true
		}
	}
	return false
}

// A place is what the surroundings of a value say about it.
type place struct {
	name string
	// isSetting means that the user chose the name, as of a variable, and no schema did.
	isSetting bool
	// holdsSettings means that the keys of this object are the names of settings.
	holdsSettings bool
}

// settingsKeys hold objects of settings, on one target or another.
var settingsKeys = []string{"data", "env", "environment", "variables", "environmentvariables", "appsettings"}

// A role is what a key says of its value.
type role uint8

const (
	ordinary role = iota
	public        // it cannot be hidden, or only speaks of secrets
	// nameOfPair and valueOfPair are those of a setting that is written as a name beside a value.
	nameOfPair
	valueOfPair
)

func roleOf(key string) role {
	switch key {
	case "labels", "matchLabels", "selector", "nodeSelector", "managedFields", "openAPIV3Schema", "description", "Description":
		return public
	case "name", "Name", "Key", "ParameterKey", "OptionName":
		return nameOfPair
	case "value", "Value", "ParameterValue", "secureValue", "connectionString":
		return valueOfPair
	}
	return ordinary
}

// below returns the place of a key in the object that has p. pairName is what the object calls itself, if anything.
func (p place) below(key, pairName string) place {
	if pairName != "" && roleOf(key) == valueOfPair {
		return place{name: pairName, isSetting: true}
	}
	return place{name: key, isSetting: p.holdsSettings, holdsSettings: holdsSettings(key)}
}

func holdsSettings(key string) bool {
	for _, known := range settingsKeys {
		if len(known) == len(key) && strings.EqualFold(known, key) {
			return true
		}
	}
	return false
}

// suspects calls found for each scalar at or below v that looks like a secret, with the secrets within its text if it is longer.
func (p place) suspects(v value.Value, found func(name string, leaf value.Value, parts []string)) {
	switch v.Kind() {
	case value.KindObject:
		pairName := ""
		for _, f := range v.Fields() {
			if roleOf(f.Key) == nameOfPair {
				pairName = f.Value.Str()
			}
		}
		for _, f := range v.Fields() {
			if p.holdsSettings || roleOf(f.Key) != public {
				p.below(f.Key, pairName).suspects(f.Value, found)
			}
		}
	case value.KindArray:
		flag := ""
		for _, item := range v.Items() {
			// On a command line, a flag names the word after it.
			if strings.HasPrefix(item.Str(), "-") {
				flag = ""
			}
			place{name: flag}.suspects(item, found)
			flag = ""
			if word := item.Str(); strings.HasPrefix(word, "--") && !strings.Contains(word, "=") {
				flag = word
			}
		}
	case value.KindString, value.KindNumber:
		if mayNameSecret(p.name) && isNamedSecret(p.name, v.Text(), p.isSetting) {
			found(p.name, v, nil)
		} else if parts := embedded(v.Str()); parts != nil {
			found(p.name, v, parts)
		}
	}
}

// placeAt returns the place that a path leads to. An element's key is the name of its pair.
func placeAt(path value.Path) (p place, isPublic bool) {
	pairName := ""
	for _, step := range path {
		if step.Element {
			p = place{}
			pairName = step.Key
			continue
		}
		isPublic = isPublic || (!p.holdsSettings && roleOf(step.Key) == public)
		p = p.below(step.Key, pairName)
		pairName = ""
	}
	return p, isPublic
}

// Suspects calls found for each scalar in a resource's body that is named or shaped like a credential, and not marked plain.
func Suspects(body value.Value, found func(name string, leaf value.Value)) {
	place{}.suspects(body, func(name string, leaf value.Value, _ []string) {
		if !IsPlain(leaf) {
			found(name, leaf)
		}
	})
}

// Guess records what looks like a secret in a declared value, which lies at path in a resource's body.
func (s *Set) Guess(path value.Path, v value.Value) {
	if p, isPublic := placeAt(path); !isPublic {
		p.suspects(v, func(_ string, leaf value.Value, parts []string) {
			if !IsPlain(leaf) {
				s.addGuess(guessed, leaf, parts)
			}
		})
	}
}

// GuessLive is [Set.Guess] for a live or former value, and reports whether it found any. Source's plain() on the declared one holds for it too.
func (s *Set) GuessLive(path value.Path, v, declared value.Value) (found bool) {
	if p, isPublic := placeAt(path); !isPublic && !IsPlain(declared) {
		p.suspects(v, func(_ string, leaf value.Value, parts []string) {
			s.addGuess(live, leaf, parts)
			found = true
		})
	}
	return found
}

func (s *Set) addGuess(to tier, leaf value.Value, parts []string) {
	// A guess may be wrong, so one that is a plain word hides nothing but itself.
	s.add(to, leaf, true)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, part := range parts {
		if !isWord(part) {
			s.stores[to].addText(part)
		}
	}
}

// HideRecorded returns a value that was recorded under a written path, such as
// env[#DB_PASSWORD].value, with (secret) in its place if it looks like one.
func HideRecorded(path string, v value.Value) value.Value {
	var steps value.Path
	for part := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '[' || r == ']' }) {
		switch key, isKeyed := strings.CutPrefix(part, "#"); {
		case isKeyed:
			steps = steps.Keyed(key, 0)
		case strings.HasPrefix(part, `"`):
			steps = steps.Key(strings.Trim(part, `"`))
		default:
			steps = append(steps, value.Keys(strings.Split(strings.TrimPrefix(part, "."), ".")...)...)
		}
	}
	if new(Set).GuessLive(steps, v, value.Value{}) {
		return value.String(source.Masked)
	}
	return v
}
