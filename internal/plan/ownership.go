package plan

import (
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// Ownership says whose a live resource is.
type Ownership string

// Kinds of ownership.
const (
	Owned        Ownership = "owned"
	Foreign      Ownership = "foreign"
	UnknownOwner Ownership = "unknown"
)

// An Owner is a stack in an environment. Either may be empty.
type Owner struct{ Stack, Env string }

// Marks are the ownership markers on a live resource.
type Marks struct {
	Managed bool // the managed-by marker is there
	Owner
}

// Tool is the value of the managed-by marker.
const Tool = "chant"

// MarkerKeys name the labels or tags in which a target keeps [Marks].
type MarkerKeys struct{ ManagedBy, Stack, Env string }

// Read returns the marks among the labels or tags that get looks up.
func (k MarkerKeys) Read(get func(key string) string) Marks {
	return Marks{Managed: get(k.ManagedBy) == Tool, Owner: Owner{Stack: get(k.Stack), Env: get(k.Env)}}
}

// For returns the markers of owner, without those that would be empty.
func (k MarkerKeys) For(owner Owner, origin *value.Origin) (markers []value.Field) {
	for _, m := range [][2]string{{k.ManagedBy, Tool}, {k.Stack, owner.Stack}, {k.Env, owner.Env}} {
		if m[1] != "" {
			markers = append(markers, value.F(m[0], value.String(m[1]).From(origin)))
		}
	}
	return markers
}

// Has reports whether key is one of the three.
func (k MarkerKeys) Has(key string) bool { return key == k.ManagedBy || key == k.Stack || key == k.Env }

// Undeclared decides about a live resource that source does not declare. proven
// is the rest of the target's proof, beyond the markers.
//
//	no marker, or another stack or environment named   not ours: no entry
//	our markers and the proof                          delete
//	anything else                                      adopt
func (us Owner) Undeclared(m Marks, proven bool) (action Action, listed bool) {
	namesOtherStack := m.Stack != "" && m.Stack != us.Stack
	namesOtherEnv := m.Env != "" && m.Env != us.Env
	switch {
	case !m.Managed, namesOtherStack, namesOtherEnv:
		return "", false
	case m.Owner == us && proven:
		return Delete, true
	}
	return Adopt, true
}

// Claim records on e whose a declared, existing resource is.
//
//	another environment                    foreign, and its apply fails
//	no marker                              foreign until an apply takes it over
//	another stack of this environment      ours, and it moves
func (us Owner) Claim(e *Entry, m Marks) {
	switch {
	case m.Env != "" && m.Env != us.Env:
		e.Ownership = Foreign
		e.Blocked = "belongs to environment " + m.Env
	case !m.Managed:
		e.Ownership = Foreign
	case m.Stack != "" && us.Stack != "" && m.Stack != us.Stack:
		e.Ownership = Owned
		e.MovesFrom = m.Stack
		e.Notes = append(e.Notes, "moves from stack "+m.Stack+" to "+us.Stack)
	default:
		e.Ownership = Owned
	}
}
