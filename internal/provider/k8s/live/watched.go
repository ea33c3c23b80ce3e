package live

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/catalog"
	"github.com/cantor-iac/cantor/internal/provider/k8s/deployer"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// An object that another tool deploys has no digest of ours. What that tool last applied
// takes its place: it tells a field that left the source from one that somebody added,
// and drift from an edit that is not yet deployed.

// A watch is what a view knows of such a tool. It is zero for an object that has none.
type watch struct {
	deployer *deployer.Deployer
	// lastApplied is undefined if the deployer keeps no copy. It is read only if some field is in doubt.
	lastApplied func() value.Value
}

// watchDeployer sets up v.watch, if the object is another tool's to deploy.
func (s *session) watchDeployer(ctx context.Context, v *view) {
	isOursToDeploy := s.Owner.Stack != "" && v.Handling.Stage != entity.Compared
	if isOursToDeploy || appliedBy(v.live, s.manager) {
		return
	}
	if d := deployer.Of(v.live); d != nil {
		v.watch = s.watchOf(ctx, v, d)
	}
}

func (s *session) watchOf(ctx context.Context, v *view, d *deployer.Deployer) watch {
	lastApplied := sync.OnceValue(func() value.Value {
		body, err := s.records.LastApplied(ctx, s.client, d, v.key, v.live)
		if err != nil {
			s.warn(err.Error() + "; causes are judged by who owns each field")
		}
		dropNulls(body)
		if v.key.GroupKind == object.Secret {
			foldStringData(&target{desired: body})
		}
		return body
	})
	return watch{d, lastApplied}
}

// compareWatched is [view.compare] for an object that has a deployer.
func (v *view) compareWatched() []plan.Field {
	fields := v.watchedRules().Compare(v.desired, v.live, v.shape, v.holds)
	fields = slices.DeleteFunc(fields, v.isIdleReordering)
	for i := range fields {
		f := &fields[i]
		v.attribute(f)
		if f.Kind != plan.Held && f.Kind != plan.Removed {
			f.Cause = v.recordedCause(f)
		}
	}
	return fields
}

func (v *view) watchedRules() plan.Rules {
	rules := v.rules()
	rules.Declared = v.watchedDeclared
	rules.LiveOnly = v.watchedLiveOnly
	return rules
}

func (v *view) watchedDeclared(n plan.Node) plan.Verdict {
	if v.deployer.Stamps(v.key.GroupKind, n.Path) && n.Live.Defined() {
		return plan.Same
	}
	if v.deployer.AddsRevision(n.Path, n.Declared.Str(), n.Live.Str()) {
		return plan.Same
	}
	// If the deployer applied a zero value and it is not there, the server does not store it.
	if n.Live.Nullish() && (catalog.IsZero(n.Declared) || isBlank(n.Declared)) {
		p := v.locate(n.Path)
		if v.deployerApplied(p) && (!p.inside || value.Equal(v.lastAt(n.Path), n.Declared)) {
			return plan.Same
		}
	}
	return v.declared(n)
}

func (v *view) watchedLiveOnly(n plan.Node) plan.Verdict {
	p := v.locate(n.Path)
	if v.isBookkeeping(n.Path) || len(p.claims) == 0 {
		return v.liveOnly(n)
	}
	if v.deployer.Stamps(v.key.GroupKind, n.Path) {
		return plan.Same
	}
	divisible := !p.inside && !n.Live.Empty() && n.Live.Container() && !writtenWhole(n.Type, n.Live)
	if isStruct := n.Type != nil && n.Type.Kind == schema.Object; divisible && !isStruct {
		return plan.Inspect
	}
	step := n.Path[len(n.Path)-1]
	isDefault := isBlank(n.Live) || !step.Element && catalog.IsDefault(p.parentShape, p.parent, step.Key)
	hand := v.handAt(p)
	if hand == nil && (isDefault || !slices.ContainsFunc(p.claims, v.isDeployers)) {
		return plan.Same
	}
	wasDeployed := !v.lastAt(n.Path).Empty() && !isBlank(v.lastAt(n.Path))
	if !v.lastApplied().Defined() {
		wasDeployed = v.deployerApplied(p)
	}
	switch {
	case wasDeployed:
		return plan.WasOurs
	case hand == nil, isDefault && !isBlank(n.Live):
		return plan.Same
	case p.inside && v.predicted.Defined() && value.Equal(p.predicted, p.live):
		// Whoever wrote the container also owns the defaults in it, which a dry run gives again.
		return plan.Same
	case p.inside:
		return plan.Differs
	}
	return verdictIf(divisible && !ownsNode(hand.set), plan.Inspect)
}

func (v *view) isDeployers(c claim) bool { return v.deployer.Wrote(c.entry) }

func (v *view) deployerApplied(p place) bool {
	return slices.ContainsFunc(p.claims, func(c claim) bool { return v.deployer.Applied(c.entry) })
}

// handAt returns the claim of a person other than the deployer, or nil.
func (v *view) handAt(p place) *claim {
	for i, c := range p.claims {
		if !v.isDeployers(c) && (c.byHand || c.role == inherited) {
			return &p.claims[i]
		}
	}
	return nil
}

// lastAt returns what the deployer last applied at a path.
func (v *view) lastAt(path value.Path) value.Value {
	node := v.lastApplied()
	shape := v.shape
	for _, step := range path {
		if step.Element {
			node = element(node, shape, step)
			shape = shape.Element()
		} else {
			node = node.Get(step.Key)
			shape = shape.Child(step.Key)
		}
	}
	return node
}

// recordedCause says which side of a field has moved since the deployer wrote it.
func (v *view) recordedCause(f *plan.Field) plan.Cause {
	p := v.locate(f.Path)
	isOthers := slices.ContainsFunc(p.claims, func(c claim) bool { return !v.isDeployers(c) })
	isDeployers := slices.ContainsFunc(p.claims, v.isDeployers)
	if !v.lastApplied().Defined() {
		switch {
		case f.Reordered, f.Kind == plan.Absent && !p.inside:
			return plan.CauseUnknown // nobody owns an order, or what is not there
		case isOthers && !isDeployers, f.Kind == plan.Unclaimed:
			return plan.CauseLive
		}
		return plan.CauseSource
	}

	last := v.lastAt(f.Path)
	var sourceMoved, liveMoved bool
	switch {
	case f.Reordered:
		order := func(list value.Value) []string {
			keys := make([]string, len(list.Items()))
			for i, item := range list.Items() {
				keys[i] = listRule(p.shape).Key(item)
			}
			return slices.DeleteFunc(keys, func(key string) bool { return !slices.Contains(f.Declared.Strings(), key) })
		}
		sourceMoved = !slices.Equal(order(last), f.Declared.Strings())
		liveMoved = !slices.Equal(order(last), f.Live.Strings())
	case !last.Defined():
		// A live value that only the deployer owns, or nobody, is the server's default.
		sourceMoved = f.Declared.Defined()
		liveMoved = f.Live.Defined() && isOthers && !isDeployers
	default:
		sourceMoved = !value.Equal(last, f.Declared) && !isSameQuantity(plan.Node{Type: p.shape, Declared: last, Live: f.Declared})
		liveMoved = !holds(p.live, last, p.shape)
	}
	switch {
	case !sourceMoved:
		return plan.CauseLive
	case !liveMoved:
		return plan.CauseSource
	}
	return plan.CauseUnknown
}

// holds reports whether a live value is what was sent, but for what the server adds, drops or spells otherwise.
func holds(live, sent value.Value, shape *schema.Type) bool {
	rules := plan.Rules{
		Declared: func(n plan.Node) plan.Verdict {
			return verdictIf(isSameQuantity(n) || n.Live.Nullish() && catalog.IsZero(n.Declared), plan.Same)
		},
		List: List,
	}
	return rules.Matches(plan.Node{Type: shape, Declared: sent, Live: live})
}

// isIdleReordering reports whether only variables moved, and none past one that it refers to. A chart decides
// where a variable stands, and kubectl set env puts it last, so no values could make the two orders agree.
func (v *view) isIdleReordering(f plan.Field) bool {
	if !f.Reordered || f.Path.Last() != "env" {
		return false
	}
	declared := f.Declared.Strings()
	live := f.Live.Strings()
	for _, variable := range v.desired.At(f.Path).Items() {
		name := variable.Get("name").Str()
		for i, other := range declared {
			precedes := i < slices.Index(declared, name)
			precedesLive := slices.Index(live, other) < slices.Index(live, name)
			if precedes != precedesLive && strings.Contains(variable.Get("value").Str(), "$("+other+")") {
				return false
			}
		}
	}
	return true
}
