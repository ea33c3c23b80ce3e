// Package gitops reads a repository as Flux or Argo CD would. It expands each Kustomization,
// HelmRelease and Application among the sources into the objects that its controller deploys,
// and those may be such objects in turn.
//
// The folders and charts are built by the other sources. What comes from them is compared
// and reconciled, and never applied. A live value is written back as those sources would,
// or into the object that holds it, such as a HelmRelease's values. That object came
// from a source too, and so it is that source which says how to change it.
package gitops

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/input/manifests"
	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// Name is the name under which it asks questions.
const Name = "gitops"

// maxFollowed bounds the objects that one build expands. With a prefix on each round, a folder could name itself for ever.
const maxFollowed = 2000

// The kinds that are followed.
var (
	fluxKustomization = object.GroupKind{Group: "kustomize.toolkit.fluxcd.io", Kind: "Kustomization"}
	applicationSet    = object.GroupKind{Group: "argoproj.io", Kind: "ApplicationSet"}
	helmRelease       = object.GroupKind{Group: "helm.toolkit.fluxcd.io", Kind: "HelmRelease"}
	application       = object.GroupKind{Group: "argoproj.io", Kind: "Application"}
)

// Source implements [input.Follower].
type Source struct{}

var (
	_ input.Follower = Source{}
	_ input.Answerer = Source{}
)

// Name returns [Name].
func (Source) Name() string { return Name }

// Lexicon names the lexicon that renders what is followed.
func (Source) Lexicon() string { return manifests.Lexicon }

// Read is never called: nothing is requested of a follower.
func (Source) Read(context.Context, *input.Context, input.Request) (*input.Result, source.Diagnostics) {
	return nil, nil
}

// A follower expands the objects of one build.
type follower struct {
	*input.Context
	known   map[object.Key]*holder
	pending []*holder
	// patient means that an object which is not known yet may still come from a pending one.
	patient bool

	results  []*input.Result
	problems source.Diagnostics
}

// errLater puts an object off until the others have been expanded.
var errLater = errors.New("what it needs may come from another object")

// An unfollowedError says why an object's contents cannot be known. The rest of the build is still of use.
type unfollowedError struct {
	why string
	// isMissing means that a file is known not to be there. One that lies elsewhere may well be.
	isMissing bool
}

func isMissing(err error) bool {
	gap, isGap := errors.AsType[*unfollowedError](err)
	return isGap && gap.isMissing
}

func (e *unfollowedError) Error() string { return e.why }

func unfollowed(format string, args ...any) error {
	return &unfollowedError{why: fmt.Sprintf(format, args...)}
}

// Follow returns what the controllers would deploy because of the objects in results.
func (Source) Follow(ctx context.Context, c *input.Context, results []*input.Result) ([]*input.Result, source.Diagnostics) {
	f := &follower{Context: c, known: map[object.Key]*holder{}}
	for _, result := range results {
		for _, e := range result.Entities {
			if e.Native {
				f.learn(&holder{Entity: e, result: result})
			}
		}
	}
	postponed := 0
	for followed := 0; len(f.pending) > 0 && ctx.Err() == nil; {
		h := f.pending[0]
		f.pending = f.pending[1:]
		if followed == maxFollowed {
			f.problems.Errorf(h.site(), "there are more than the limit of %d objects to follow; do they name each other?", maxFollowed)
			break
		}
		f.patient = postponed <= len(f.pending)
		err := f.expand(ctx, h)
		if errors.Is(err, errLater) {
			f.pending = append(f.pending, h)
			postponed++
			continue
		}
		postponed = 0
		followed++
		f.report(h, err)
	}
	return f.results, f.problems
}

func (f *follower) expand(ctx context.Context, h *holder) error {
	switch h.key().GroupKind {
	case fluxKustomization:
		return f.kustomization(ctx, h)
	case helmRelease:
		return f.helmRelease(ctx, h)
	case applicationSet:
		return unfollowed("cantor does not run its generators; pass the Applications that argocd appset generate prints")
	}
	return f.application(ctx, h)
}

func (f *follower) report(h *holder, err error) {
	if _, isGap := errors.AsType[*unfollowedError](err); isGap {
		f.problems.Warningf(h.site(), "%s is not followed: %v", h.key(), err)
	} else if !errors.Is(err, input.ErrUnanswered) {
		f.problems.Add(err)
	}
}

// learn notes an object, and reports whether it is new.
func (f *follower) learn(h *holder) bool {
	key := h.key()
	if f.known[key] != nil {
		return false
	}
	f.known[key] = h
	if slices.Contains([]object.GroupKind{fluxKustomization, helmRelease, application, applicationSet}, key.GroupKind) {
		f.pending = append(f.pending, h)
	}
	return true
}

// add takes in what a source built for h. An object that the build already has is left
// out: the Kustomization of a Flux installation names the folder that it lies in.
func (f *follower) add(h *holder, result *input.Result, problems source.Diagnostics) {
	for _, problem := range problems {
		problem.Span = problem.Span.Or(h.site())
	}
	f.problems = append(f.problems, problems...)
	if result == nil {
		return
	}
	result.Request = h.request()
	result.Entities = slices.DeleteFunc(result.Entities, func(e *entity.Entity) bool {
		settle(e, h)
		return e.Handling.Stage != entity.Unplanned && !f.learn(&holder{Entity: e, result: result})
	})
	f.results = append(f.results, result)
}

// hookAnnotations mark the objects that a controller makes for the time of a deployment.
var hookAnnotations = []string{"helm.sh/hook", "argocd.argoproj.io/hook"}

// settle says how far an entity gets that the controller of h deploys.
func settle(e *entity.Entity, h *holder) {
	isHook := slices.ContainsFunc(hookAnnotations, func(key string) bool { return object.Annotation(e.Props, key) != "" })
	switch {
	case isHook:
		e.Handling = entity.Handling{Stage: entity.Unplanned, Why: "it is a hook"}
	case isEncrypted(e.Props):
		e.Handling = entity.Handling{Stage: entity.Filtered, Why: "it is encrypted, and only its controller has the key"}
		e.Instance.Options = value.Record(value.F(lexicon.ValidateOption, value.Bool(false)))
	case e.Handling.Stage == entity.Applied:
		e.Handling = entity.Handling{Stage: entity.Compared, Why: "it is deployed through " + h.key().String()}
	}
}

func isEncrypted(o value.Value) bool { return o.Get("sops", "mac").Defined() }

// reshape gives an entity other props, and the name that goes with them. A source's proposer still knows it.
func reshape(e *entity.Entity, props value.Value) {
	if object.KeyOf(props) != object.KeyOf(e.Props) {
		e.Name = object.KeyOf(props).ID()
	}
	e.Props = props
	e.Instance.Props = props
}
