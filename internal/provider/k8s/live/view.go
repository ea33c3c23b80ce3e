package live

import (
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/deployer"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// A view is a declared object beside one reading of its live self.
type view struct {
	*target
	watch
	live     value.Value
	manager  string
	managers []manager
	// current means that the live digest is that of this build: source has not changed since the last apply.
	current bool
	// predicted is what the server says that an apply would leave. It is undefined until it is asked.
	predicted value.Value
	// outcome is predicted, kept for whoever needs the result and not the comparison.
	outcome value.Value
	// keepsRollout means that the live strategy is accepted, whatever is declared.
	keepsRollout bool
	// predecessor is who deployed the object before our stack did, or nil.
	predecessor *deployer.Deployer
	// differences are the places where source and the live object disagree.
	differences pathSet
	// displaced are the fields that the apply removes although other managers own them.
	displaced []value.Path
}

func (s *session) view(t *target) *view {
	digest := object.Annotation(t.live, object.DigestAnnotation)
	lacksOurDigest := digest == "" && t.digest != ""
	takingOver := !appliedBy(t.live, s.manager) || lacksOurDigest
	return &view{
		target: t, live: t.live, manager: s.manager,
		managers: managersOf(t.live, s.manager, takingOver),
		current:  t.hasDigest(digest),
	}
}

// A place is all that is known about one path.
type place struct {
	live, predicted    value.Value
	parent             value.Value // of live
	shape, parentShape *schema.Type
	// inside means that some container above is written as a whole. Claims are then those on that container.
	inside bool
	claims []claim
}

// A claim is a manager's share of a place.
type claim struct {
	*manager
	set value.Value
}

// roles returns the roles of those who own anything at p.
func (p place) roles() (roles role) {
	for _, c := range p.claims {
		roles |= c.role
	}
	return roles
}

func (v *view) locate(path value.Path) place {
	p := place{live: v.live, predicted: v.predicted, shape: v.shape, claims: make([]claim, len(v.managers))}
	for i := range v.managers {
		p.claims[i] = claim{&v.managers[i], v.managers[i].fields}
	}
	for _, step := range path {
		p.inside = p.inside || writtenWhole(p.shape, p.live)
		p.parent = p.live
		p.parentShape = p.shape
		if step.Element {
			p.live = element(p.live, p.shape, step)
			p.predicted = element(p.predicted, p.shape, step)
			p.shape = p.shape.Element()
		} else {
			p.live = p.live.Get(step.Key)
			p.predicted = p.predicted.Get(step.Key)
			p.shape = p.shape.Child(step.Key)
		}
		if p.inside {
			continue
		}
		for i, c := range p.claims {
			if step.Element {
				p.claims[i].set = c.set.Get(elementKey(c.set, p.live, p.shape))
			} else {
				p.claims[i].set = c.set.Get("f:" + step.Key)
			}
		}
		p.claims = slices.DeleteFunc(p.claims, func(c claim) bool { return !c.set.Defined() })
	}
	return p
}

func element(list value.Value, t *schema.Type, step value.Step) value.Value {
	key := listRule(t).Key
	if key == nil || step.Key == "" {
		return list.At(value.Path{step})
	}
	for _, item := range list.Items() {
		if key(item) == step.Key {
			return item
		}
	}
	return value.Value{}
}

// listRule pairs elements as server-side apply does.
func listRule(t *schema.Type) plan.ListRule {
	if t != nil && t.Unordered {
		return plan.ListRule{Key: func(member value.Value) string {
			if member.Container() {
				return member.JSON()
			}
			return member.Text()
		}}
	}
	return plan.SchemaList(plan.Node{Type: t})
}

// keyed returns a path through the desired body with its elements named by their keys, so that it leads through the live one too.
func (v *view) keyed(path value.Path) value.Path {
	path = slices.Clone(path)
	t := v.shape
	for i, step := range path {
		if !step.Element {
			t = t.Child(step.Key)
			continue
		}
		if key := listRule(t).Key; key != nil {
			path[i].Key = key(v.desired.At(path[:i+1]))
		}
		t = t.Element()
	}
	return path
}

// keepOrder sorts the keyed lists of body, in place, as live has them. Their
// order has no meaning, but a pod template in another order restarts its pods.
func keepOrder(body, live value.Value, t *schema.Type) {
	for _, f := range body.Fields() {
		keepOrder(f.Value, live.Get(f.Key), t.Child(f.Key))
	}
	key := listRule(t).Key
	if key == nil {
		return
	}
	position := func(item value.Value) int {
		return slices.IndexFunc(live.Items(), func(other value.Value) bool { return key(other) == key(item) })
	}
	slices.SortStableFunc(body.Items(), func(a, b value.Value) int { return position(a) - position(b) })
	for _, item := range body.Items() {
		keepOrder(item, live.At(value.Path{}.Index(position(item))), t.Element())
	}
}
