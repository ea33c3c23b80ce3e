package gitops

import (
	"context"
	"errors"
	"slices"

	"github.com/cantor-iac/cantor/internal/edit"
	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/input/helm"
	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// A release is a chart that a HelmRelease or an Application installs.
type release struct {
	*follower
	holder *holder
	args   value.Value // of HelmRender, but for the values

	// blanked is a file of the chart that is to be read as empty, or "".
	blanked string

	layers []layer // the weakest first
	target int     // the layer that takes new keys
	values value.Value
}

func (r *release) set(option, text string) {
	if text != "" {
		r.args.Object().Set(option, value.String(text))
	}
}

func (r *release) render(ctx context.Context) (*input.Result, source.Diagnostics) {
	var problems source.Diagnostics
	r.values = value.Record()
	for i := range r.layers {
		problems.Add(r.load(&r.layers[i]))
	}
	if problems.Err() != nil {
		return nil, problems
	}
	result, problems := r.renderWith(ctx, r.values)
	if result != nil && result.Proposer != nil {
		result.Proposer = r
	}
	return result, problems
}

func (r *release) renderWith(ctx context.Context, values value.Value) (*input.Result, source.Diagnostics) {
	request := r.holder.request()
	request.Args = r.args.Clone()
	request.Args.Object().Set("values", values)
	if files := r.Files; r.blanked != "" {
		r.Files = blanking{files, r.blanked}
		defer func() { r.Files = files }()
	}
	return helm.Source{}.Read(ctx, r.Context, request)
}

// blanking is the files of a build, with one of them empty.
type blanking struct {
	input.Files
	path string
}

func (b blanking) ReadBytes(path string) ([]byte, error) {
	if path == b.path {
		return nil, nil
	}
	return b.Files.ReadBytes(path)
}

// Propose asks the chart which values give each live value, and writes them where the release's values are.
//
// Those may be spread over several objects, and one object over a base and its patches. So the
// chart is rendered once more from a scratch file of them all, and its edits of that file are read as changes of values.
func (r *release) Propose(ctx context.Context, editors *edit.Editors, changes []input.Change) []input.Suggestion {
	scratch := &source.File{Name: "values.yaml", Path: "values.yaml", Text: string(codec.AppendYAML(nil, r.values))}
	before, err := valuesIn(scratch)
	result, problems := r.renderWith(ctx, before)
	if err = errors.Join(err, problems.Err()); err != nil || result.Proposer == nil {
		return slices.Repeat([]input.Suggestion{{Refusal: "the release's values cannot be rendered again"}}, len(changes))
	}
	twins := slices.Clone(changes)
	for i, change := range changes {
		if j := slices.IndexFunc(result.Entities, func(e *entity.Entity) bool { return e.Name == change.Entity.Name }); j >= 0 {
			twins[i].Entity = result.Entities[j]
		}
	}
	suggestions := result.Proposer.Propose(ctx, &edit.Editors{}, twins)
	for i := range suggestions {
		s := &suggestions[i]
		if o := s.Origin; o.IsParameter() && o.Site().File == scratch {
			at := r.holder.site()
			s.Origin = value.Wrap(value.Parameter, at, value.Detail{From: value.Written(at), Call: o.Call, Path: o.Path})
		}
		guesses := s.Candidates
		s.Candidates = nil
		for _, guess := range guesses {
			candidates, err := r.transfer(ctx, editors, before, guess)
			if err != nil {
				s.Refusal = err.Error()
			}
			s.Candidates = append(s.Candidates, candidates...)
		}
	}
	return suggestions
}

// transfer returns the ways to do, in the real files, what an edit of the scratch file does.
func (r *release) transfer(ctx context.Context, editors *edit.Editors, before value.Value, guess edit.Patch) ([]edit.Patch, error) {
	after, err := valuesIn(&source.File{Text: guess.Files()[0].Text()})
	if err != nil {
		return nil, err
	}
	var ways [][]edit.Patch
	for _, a := range differences(nil, before, after) {
		candidates, err := r.deciding(a.key).write(ctx, editors, r.Secrets, a)
		if err != nil {
			return nil, err
		}
		ways = append(ways, candidates)
	}
	return together(ways), nil
}

// valuesIn returns the values in a file, which may be empty.
func valuesIn(file *source.File) (value.Value, error) {
	documents, err := codec.ParseYAML(file, object.HelmYAML)
	if len(documents) == 0 {
		return value.Record(), err
	}
	return documents[0], err
}

// An assignment gives a key of the values another value, or removes it with an undefined one.
type assignment struct {
	key value.Path
	now value.Value
}

// differences returns the assignments that turn old into now.
func differences(at value.Path, old, now value.Value) (found []assignment) {
	if value.Equal(old, now) {
		return nil
	}
	isMapping := now.Object() != nil && (old.Object() != nil || (!old.Defined() && !now.Empty()))
	if isMapping {
		for _, f := range now.Fields() {
			found = append(found, differences(at.Key(f.Key), old.Get(f.Key), f.Value)...)
		}
		for _, f := range old.Fields() {
			if !now.Get(f.Key).Defined() {
				found = append(found, assignment{key: at.Key(f.Key)})
			}
		}
		return found
	}
	keepsElements := now.Kind() == value.KindArray && !now.Empty() && len(now.Items()) >= len(old.Items())
	if !keepsElements || (old.Defined() && old.Kind() != value.KindArray) {
		return []assignment{{at, now}}
	}
	for i, item := range now.Items() {
		if i < len(old.Items()) {
			found = append(found, differences(at.Index(i), old.Items()[i], item)...)
		} else {
			found = append(found, assignment{append(slices.Clip(at), edit.Append(item.JSON())), item})
		}
	}
	return found
}
