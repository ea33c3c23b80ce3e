package gitops

import (
	"context"
	"errors"
	"slices"

	"github.com/cantor-iac/cantor/internal/edit"
	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// A holder is an object among the sources that may say what other objects are.
type holder struct {
	*entity.Entity
	result *input.Result // that gave it; nil if it was read from the cluster
}

func (h *holder) key() object.Key   { return object.KeyOf(h.Props) }
func (h *holder) spec() value.Value { return h.Props.Get("spec") }
func (h *holder) site() source.Span { return h.Instance.Site() }

// request returns the request for something that h names. It may reach as far as h's own.
func (h *holder) request() input.Request {
	own := h.result.Request
	return input.Request{Source: Name, Dir: own.Dir, Span: h.site(), CommandLine: own.CommandLine}
}

// lend returns the value at a path of h, with its origins worked out, for other objects to be made from.
// An edit for the sake of those changes h there, and a proof must allow that.
func (h *holder) lend(path value.Path) value.Value {
	if h.result != nil {
		earlier := h.result.Bookkeeping
		h.result.Bookkeeping = func(moved value.Path) bool {
			shared := min(len(moved), len(path))
			// A parent moves if it had to be added.
			isLent := shared > 0 && moved[:shared].SamePlace(path[:shared])
			return isLent || (earlier != nil && earlier(moved))
		}
	}
	return resolved(h.Props.At(path))
}

// resolved returns a copy of v with no deferred origins.
func resolved(v value.Value) value.Value {
	return v.Clone().Rewrite(func(node value.Value) value.Value { return node.From(node.Origin.Resolved()) })
}

// owns reports whether h's source lets a place in its files be edited directly.
func (h *holder) owns(at source.Span) bool {
	if h.result == nil || at.IsZero() {
		return false
	}
	if h.result.Proposer == nil {
		return true
	}
	keeper, ok := h.result.Proposer.(input.Keeper)
	return ok && keeper.Owns(at)
}

// change returns the ways to give h another value at a path, or to remove it with an undefined one.
func (h *holder) change(ctx context.Context, editors *edit.Editors, path value.Path, now value.Value) ([]edit.Patch, error) {
	if h.result == nil {
		return nil, errors.New(h.key().String() + " is only in the cluster, and not among the sources")
	}
	if h.result.Proposer == nil {
		return one(setByOrigins(editors, h.Props, path, now))
	}
	change := input.Change{Entity: h.Entity, Path: path, Old: h.Props.At(path), New: now}
	suggestion := h.result.Proposer.Propose(ctx, editors, []input.Change{change})[0]
	if len(suggestion.Candidates) == 0 {
		return nil, errors.New(h.key().String() + " cannot be changed to say it: " + suggestion.Refusal)
	}
	return suggestion.Candidates, nil
}

// setByOrigins edits a document at a path, starting from the last node on the way that is written.
func setByOrigins(editors *edit.Editors, document value.Value, path value.Path, now value.Value) (edit.Patch, error) {
	depth := len(path)
	if !now.Defined() {
		depth--
	}
	for depth > 0 && !document.At(path[:depth]).Defined() {
		depth--
	}
	at := document.At(path[:depth]).Span()
	if !now.Defined() {
		return editors.Delete(at, path[depth:])
	}
	return editors.Set(at, path[depth:], now)
}

func one(patch edit.Patch, err error) ([]edit.Patch, error) {
	if err != nil {
		return nil, err
	}
	return []edit.Patch{patch}, nil
}

// together returns the ways to make several changes at once: the first way of each, then the second, and so on.
func together(ways [][]edit.Patch) (combined []edit.Patch) {
	longest := 0
	for _, candidates := range ways {
		longest = max(longest, len(candidates))
	}
	for i := range longest {
		var all edit.Patch
		for _, candidates := range ways {
			all = slices.Concat(all, candidates[min(i, len(candidates)-1)])
		}
		combined = append(combined, all)
	}
	return combined
}
