package plan

import (
	"cmp"
	"fmt"
	"slices"
)

// A plan is a contract, and its terms are the things that its apply would do: one
// for each action, each changed field and each loss. An apply may go ahead while
// the terms of a fresh plan are among those that were agreed to. What it would not
// touch, such as a status or an unclaimed field, gives no term, and may move freely.
//
// A confirmation, a saved plan and a gate all compare terms.

// A Term is one thing that an apply would do.
type Term struct {
	// Key is equal for equal terms, in whatever process they were worked out.
	Key string
	// Subject names the entry, and Says puts the term into words.
	Subject, Says string
	// Secret means that Key is a fast hash of a secret, so it must never be stored as it is.
	Secret bool
}

// Terms are all that an apply would do, in the order of the plan.
type Terms []Term

// Terms returns those of an apply that deletes only if prune is set.
func (p *Plan) Terms(prune bool) Terms {
	var terms Terms
	for _, e := range p.Entries {
		if e.Writes(prune) {
			on := p.Target(e)
			terms = append(terms, e.terms(cmp.Or(on.Place, on.Name))...)
		}
	}
	return terms
}

// Exceeds says what an apply of e would do that one of agreed would not, or returns "".
// Both are readings of one resource.
func (e *Entry) Exceeds(agreed *Entry) string {
	if !e.Writes(true) {
		return ""
	}
	again := *e
	again.ID = agreed.ID
	again.Content = agreed.Content // source is the same, and only the engine fills this in
	if beyond := again.terms("").Beyond(agreed.terms("")); len(beyond) > 0 {
		return "now " + beyond[0].Says
	}
	return ""
}

func (e *Entry) terms(place string) (terms Terms) {
	add := func(says string, parts ...string) {
		terms = append(terms, Term{Key: Hash(append(parts, place, e.ID)...), Subject: e.Name, Says: says})
	}
	if e.Action != Noop {
		// The live identity is part of it: a namesake that has taken the resource's place is another resource.
		add("it is to be "+string(e.Action)+"d", "action", string(e.Action), e.PhysicalID)
	}
	if e.Blocked != "" {
		return terms
	}
	if e.Action != Noop {
		add("nothing blocks it", "unblocked")
	}
	if e.Exists && (e.Ownership != Owned || e.MovesFrom != "") {
		add("it is to be taken from another owner", "owner", e.PhysicalID, string(e.Ownership), e.MovesFrom)
	}
	if e.Content.Defined() {
		add("it is to be made with its content", "content", e.Content.Canonical())
	}
	if e.DataLoss {
		add("it loses data", "loss")
	}
	for _, taken := range e.Takes {
		add("it takes "+taken+" with it", "takes", taken)
	}
	for _, f := range e.Fields {
		if !f.Kind.Updates() {
			continue
		}
		path := f.Path.String()
		public := f.Public()
		add(path+" is to change", "field", path, public.Live.Canonical(), public.Declared.Canonical())
		if f.Secret {
			add("the secret in "+path+" is to change", "secret", path, f.Live.Canonical())
			terms[len(terms)-1].Secret = true
		}
	}
	return terms
}

// Public returns the terms that may be stored.
func (t Terms) Public() Terms {
	return slices.DeleteFunc(slices.Clone(t), func(term Term) bool { return term.Secret })
}

// Secret returns the terms that [Terms.Public] leaves out.
func (t Terms) Secret() Terms {
	return slices.DeleteFunc(slices.Clone(t), func(term Term) bool { return !term.Secret })
}

// Keys returns the terms' keys, sorted.
func (t Terms) Keys() []string {
	keys := make([]string, len(t))
	for i, term := range t {
		keys[i] = term.Key
	}
	slices.Sort(keys)
	return keys
}

// Beyond returns the terms of t that others lacks.
func (t Terms) Beyond(others Terms) Terms {
	known := make(map[string]bool, len(others))
	for _, term := range others {
		known[term.Key] = true
	}
	return slices.DeleteFunc(slices.Clone(t), func(term Term) bool { return known[term.Key] })
}

// Moves says, a line for each resource, how t differs from the agreed terms.
// With mayShrink, what is no longer needed is no difference.
func (t Terms) Moves(agreed Terms, mayShrink bool) (moves []string) {
	added := t.Beyond(agreed)
	dropped := agreed.Beyond(t)
	// Terms that read alike and differ are about the same thing, with other values.
	type wording struct{ subject, says string }
	wasSaid := map[wording]bool{}
	for _, term := range dropped {
		wasSaid[wording{term.Subject, term.Says}] = true
	}
	told := map[string]bool{}
	tell := func(term Term, format string) {
		if !told[term.Subject] {
			told[term.Subject] = true
			moves = append(moves, fmt.Sprintf(format, term.Subject, term.Says))
		}
	}
	for _, term := range added {
		if wasSaid[wording{term.Subject, term.Says}] {
			tell(term, "%s: %s, but not as the plan showed")
		} else {
			tell(term, "%s: now %s")
		}
	}
	if !mayShrink {
		for _, term := range dropped {
			tell(term, "%s: it no longer holds that %s")
		}
	}
	return moves
}
