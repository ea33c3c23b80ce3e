package plan

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// Action is what an apply would do to a resource.
type Action string

// Actions of an entry.
const (
	Create     Action = "create"
	Update     Action = "update"
	Replace    Action = "replace"
	Delete     Action = "delete"
	Adopt      Action = "adopt"
	Noop       Action = "noop"
	Unobserved Action = "unobserved"
)

// Reason says why a resource was not observed, or not attempted.
type Reason string

// Reasons. The last three belong to an apply alone, and ReadFailed to a plan alone.
const (
	NoCredentials    Reason = "no-credentials"
	NoBinding        Reason = "no-binding"
	ReadFailed       Reason = "read-failed"
	UnsupportedKind  Reason = "unsupported-kind"
	Filtered         Reason = "filtered"
	DependencyFailed Reason = "dependency-failed"
	NotPrunable      Reason = "not-prunable"
	Cancelled        Reason = "cancelled"
)

// An Entry is one resource in a plan.
type Entry struct {
	// Name is the entity's or, of an undeclared resource, the one that the target knows.
	Name    string `json:"name"`
	Lexicon string `json:"lexicon"`
	Target  string `json:"target"` // filled in by the engine
	Type    string `json:"type"`
	ID      string `json:"id"`  // ends with the live name
	Ref     Ref    `json:"ref"` // as an apply's result names it

	// Stack is the entry of the config's stacks that it belongs to, if there are any. The engine fills it in.
	Stack string `json:"stack,omitempty"`

	Action    Action    `json:"action"`
	Ownership Ownership `json:"ownership,omitempty"`
	Fields    []Field   `json:"fields,omitempty"`

	// Universal means that ID stands for one resource on every target, in whatever letter case.
	Universal bool `json:"-"`

	Declared   bool `json:"declared,omitempty"`
	Exists     bool `json:"exists,omitempty"` // it was read and is there
	InSnapshot bool `json:"inSnapshot,omitempty"`

	// Unobserved is set with the action Unobserved, or beside another action
	// that is certain although the live properties could not be read.
	Unobserved       Reason `json:"unobserved,omitempty"`
	UnobservedDetail string `json:"unobservedDetail,omitempty"`

	// Blocked says why an apply will not carry out the action, whatever its flags.
	Blocked string `json:"blocked,omitempty"`
	// DataLoss means that the action needs --allow-data-loss.
	DataLoss bool `json:"dataLoss,omitempty"`
	// Conflicts names the other managers whose fields the action takes only with --force-conflicts.
	Conflicts []string `json:"conflicts,omitempty"`
	// Rejected is what the target said against the action when it was asked beforehand.
	// The action is still tried, but nothing may count on it.
	Rejected string `json:"rejected,omitempty"`
	// HeldBack says whose refusal keeps the action from being attempted. The engine fills it in.
	HeldBack string `json:"heldBack,omitempty"`
	// Takes names what the action destroys beside the resource itself, and beside its replaceable children.
	Takes []string `json:"takes,omitempty"`
	// Reconcilable means that reconcile could write the live side of every conflict to source. The engine fills it in.
	Reconcilable bool `json:"-"`
	// Watched means that another tool deploys the resource, so nobody expects our marker on it.
	Watched bool `json:"-"`
	// Superseded means that a delete is of an old deployer's record, and goes with a takeover instead of a prune.
	Superseded bool `json:"superseded,omitempty"`
	// MovesFrom is the stack of this environment that has the resource until the apply.
	MovesFrom string `json:"movesFrom,omitempty"`
	// Refresh means that an apply writes although the action is Noop: it renews
	// our bookkeeping, or sends what cannot be read back.
	Refresh bool `json:"refresh,omitempty"`
	// Content is what a create makes, without its secrets. The engine fills it in.
	Content value.Value `json:"content,omitzero"`

	// Step is the entry's place in an order that source asks for, from 1. It is 0 where source asks for none.
	Step int `json:"step,omitempty"`
	// WaitsFor names the entries that must be ready before this one is written.
	WaitsFor []string `json:"waitsFor,omitempty"`

	// Notes are anything else that the reader should know, such as a move between stacks.
	Notes []string `json:"notes,omitempty"`

	// What a snapshot keeps of the live resource.
	Status      string `json:"status,omitempty"`
	PhysicalID  string `json:"physicalId,omitempty"`
	LastUpdated string `json:"lastUpdated,omitempty"`

	// The declaration, and the composite that made it. The engine fills them in.
	// Like the origins of values, they point into source and are not stored.
	Span source.Span `json:"-"`
	Call *value.Call `json:"-"`
}

// An Identity tells a live resource from every other.
type Identity struct{ Target, ID string }

// Identity returns that of e's resource.
func (e *Entry) Identity() Identity {
	if e.Universal {
		return Identity{ID: strings.ToLower(e.ID)}
	}
	return Identity{Target: e.Target, ID: e.ID}
}

// Clone returns a copy of e that can be changed. Values are shared: nothing changes those.
func (e *Entry) Clone() *Entry {
	clone := *e
	clone.Fields = slices.Clone(e.Fields)
	clone.Conflicts = slices.Clone(e.Conflicts)
	clone.Takes = slices.Clone(e.Takes)
	clone.Notes = slices.Clone(e.Notes)
	return &clone
}

// Unread marks e as unobserved.
func (e *Entry) Unread(reason Reason, detail string) {
	e.Action = Unobserved
	e.Ownership = UnknownOwner
	e.Fields = nil
	e.Unobserved = reason
	e.UnobservedDetail = detail
}

// LeaveOut marks e as filtered, with nothing left of what an apply would have done to it.
func (e *Entry) LeaveOut(why string) {
	*e = Entry{
		Name: e.Name, Lexicon: e.Lexicon, Target: e.Target, Stack: e.Stack, Type: e.Type, ID: e.ID, Ref: e.Ref,
		Universal: e.Universal, Declared: e.Declared, Exists: e.Exists, Span: e.Span, Call: e.Call,
	}
	e.Unread(Filtered, why)
}

// IsNamed reports whether a user who gives name means e: by its entity's name, also after its stack's, its ID or its live name.
func (e *Entry) IsNamed(name string) bool {
	if e.Stack != "" && name == e.Stack+"/"+e.Name {
		return true
	}
	return name == e.Name || name == e.ID || name == e.Ref.Name || name == e.Ref.Kind+"/"+e.Ref.Name
}

// Settle sets the action of a declared resource that exists, from its fields.
func (e *Entry) Settle() {
	e.Action = Noop
	for _, f := range e.Fields {
		if !f.Kind.Updates() {
			continue
		}
		if f.Replaces {
			e.Action = Replace
			return
		}
		e.Action = Update
	}
}

// Changes reports whether an apply has something to do to e. Strict counts unclaimed fields too.
func (e *Entry) Changes(strict bool) bool {
	switch e.Action {
	case Create, Update, Replace, Delete:
		return true
	}
	return strict && slices.ContainsFunc(e.Fields, func(f Field) bool { return f.Kind == Unclaimed })
}

// Writes reports whether an apply that is not held up would send anything for e.
func (e *Entry) Writes(prune bool) bool {
	if e.Action == Delete {
		return prune || e.Superseded
	}
	return e.Changes(false) || (e.Action == Noop && e.Refresh)
}

// Blind reports whether something about e could not be read. What the user left out does not count.
func (e *Entry) Blind() bool { return e.Unobserved != "" && e.Unobserved != Filtered }

// An Index finds the entries of one target.
type Index map[indexKey]*Entry

// The name is part of the key because resources that could not be identified share an ID.
type indexKey struct{ id, name string }

// IndexOf returns the index of one target's entries.
func IndexOf(entries []*Entry) Index {
	index := make(Index, len(entries))
	for _, e := range entries {
		index[indexKey{e.ID, e.Name}] = e
	}
	return index
}

// For returns the entry that stands for the same resource as observed. What the
// plan lacks has not been agreed to, so it is filtered.
func (x Index) For(observed *Entry) *Entry {
	if e := x[indexKey{observed.ID, observed.Name}]; e != nil {
		return e
	}
	left := observed.Clone()
	left.Unread(Filtered, "it is not in the plan")
	return left
}
