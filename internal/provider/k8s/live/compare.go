package live

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/catalog"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// compare returns the differences between the desired and the live object.
// Without a prediction it reports whatever might be one, so that the server is asked.
func (v *view) compare() []plan.Field {
	if v.deployer != nil {
		return v.compareWatched()
	}
	fields := v.rules().Compare(v.desired, v.live, v.shape, v.holds)
	for i := range fields {
		v.attribute(&fields[i])
	}
	return fields
}

func (v *view) rules() plan.Rules {
	return plan.Rules{Declared: v.declared, LiveOnly: v.liveOnly, List: List}
}

// List says how the elements of a list pair up.
func List(n plan.Node) plan.ListRule {
	rule := listRule(n.Type)
	rule.Ordered = rule.Ordered || orderMatters(n.Path.Last())
	return rule
}

func verdictIf(condition bool, verdict plan.Verdict) plan.Verdict {
	if condition {
		return verdict
	}
	return plan.Undecided
}

func isSameQuantity(n plan.Node) bool {
	return n.Type != nil && n.Type.Format == schema.FormatQuantity && object.SameQuantity(n.Declared, n.Live)
}

// isBlank reports whether v is an object with nothing in it but such objects.
func isBlank(v value.Value) bool {
	return v.Kind() == value.KindObject && !slices.ContainsFunc(v.Fields(), func(f value.Field) bool { return !isBlank(f.Value) })
}

func (v *view) declared(n plan.Node) plan.Verdict {
	switch {
	case len(n.Path) == 1 && n.Path[0].Key == "apiVersion": // the object may have been read in another
		return plan.Same
	case isSameQuantity(n), v.reorderedMetrics(n):
		return plan.Same
	case n.Live.Nullish():
		return v.notLive(n)
	case !n.Declared.Container() && v.secrets.IsStandIn(n.Declared):
		return plan.Unknowable
	case v.predicted.Defined() && (!n.Declared.Container() || writtenWhole(n.Type, n.Declared)):
		// The server, or a webhook, may turn what is declared into what is live.
		if p := v.locate(n.Path); value.Equal(p.predicted, p.live) && value.Equal(p.live, n.Live) {
			return plan.Same
		}
	}
	return verdictIf(n.Declared.Nullish(), plan.Differs)
}

// notLive judges a declared node that the live object lacks. The server drops
// some zero values and keeps others, and an empty object such as emptyDir or a
// selector may mean a great deal.
func (v *view) notLive(n plan.Node) plan.Verdict {
	blank := isBlank(n.Declared)
	if v.predicted.Defined() {
		if v.locate(n.Path).predicted.Nullish() {
			return plan.Same
		}
		return verdictIf(blank, plan.Differs)
	}
	isStringMap := n.Type != nil && n.Type.Kind == schema.Map && n.Type.Elem != nil
	isEmptyMap := blank && isStringMap
	saysSomething := !blank && !catalog.IsZero(n.Declared)
	if isEmptyMap || saysSomething {
		return plan.Undecided
	}
	// If we applied it and it is not there, the server does not store it.
	if p := v.locate(n.Path); p.roles()&ours != 0 && (!p.inside || v.current) {
		return plan.Same
	}
	return plan.Differs
}

func (v *view) liveOnly(n plan.Node) plan.Verdict {
	inHeldMap := func(hold plan.Hold) bool {
		return sharesMarkers(hold.Path) && len(n.Path) == 3 && slices.Equal(hold.Path, n.Path[:2])
	}
	if v.isBookkeeping(n.Path) || slices.ContainsFunc(v.holds, inHeldMap) {
		return plan.Same
	}
	p := v.locate(n.Path)
	isDefault := func() bool {
		last := n.Path[len(n.Path)-1]
		return !last.Element && catalog.IsDefault(p.parentShape, p.parent, last.Key)
	}
	roles := p.roles()
	asked := v.predicted.Defined()
	stays := asked && value.Equal(p.predicted, p.live)
	if p.inside {
		// If source is as we last applied it, then the server added this to what we sent.
		isServersOwn := roles&ours != 0 && v.current
		switch {
		case stays, !asked && (isServersOwn || isDefault()):
			return plan.Same
		case roles&foreign == 0:
			return plan.WasOurs
		}
		return plan.Differs
	}
	divisible := !n.Live.Empty() && n.Live.Container() && !writtenWhole(n.Type, n.Live)
	isScaledByHand := roles == 0 && isScale(n.Path) && v.key.Group == "apps" && !v.autoscaled
	moves := asked && !stays
	switch {
	case isLeftBehind(p) && !isDefault() && !isBlank(n.Live) && !sharesMarkers(n.Path) && (!divisible || n.Path[len(n.Path)-1].Element):
		return plan.WasOurs
	case isScaledByHand && !isDefault():
		return plan.Undecided
	case roles == 0 && (stays || !asked):
		return plan.Same
	case divisible && (n.Type == nil || n.Type.Kind != schema.Object):
		return plan.Inspect
	case roles&inherited != 0 && roles&foreign == 0:
		// A dry run cannot show this: the fields become ours only in the apply.
		if isDefault() || isBlank(n.Live) {
			return plan.Same
		}
		return plan.WasOurs
	case !asked && roles == ours, moves && p.predicted.Nullish():
		return plan.WasOurs
	case divisible && (roles&^foreign != 0 || moves):
		return plan.Inspect
	case moves && roles == ours:
		return plan.WasOurs // it goes back to its default
	}
	// What Flux or Argo CD set was somebody's decision too, unlike the marks by which they find it.
	isMark := v.predecessor != nil && v.predecessor.Stamps(v.key.GroupKind, n.Path)
	hand := slices.IndexFunc(p.claims, func(c claim) bool { return c.byHand || (c.isDeployer && !isMark) })
	if hand < 0 || isDefault() {
		return plan.Same
	}
	return verdictIf(divisible && !ownsNode(p.claims[hand].set), plan.Inspect)
}

// attribute fills in who wrote a field, which side moved, and whether it is secret.
func (v *view) attribute(f *plan.Field) {
	if f.Kind == plan.Held {
		f.Path = v.keyed(f.Path)
	}
	p := v.locate(f.Path)
	isOfSecret := v.key.GroupKind == object.Secret
	f.Secret = isOfSecret && (object.IsSecretPath(f.Path) || object.QuotesData(p.live))
	f.Secret = f.Secret || v.wasSecret(f.Path)
	f.Marker = len(f.Path) == 3 && sharesMarkers(f.Path[:2]) && object.MarkerKeys.Has(f.Path[2].Key)
	f.Owner = ownerOf(p.claims)
	weAlone := len(p.claims) > 0 && !slices.ContainsFunc(p.claims, func(c claim) bool { return !object.IsToolManager(c.name) })
	switch {
	case f.Kind == plan.Held:
		f.Live = p.live
		f.Secret = f.Secret || (isOfSecret && p.live.Get(object.LastAppliedAnnotation).Defined())
	case f.Kind == plan.Removed:
		f.Cause = plan.CauseSource
	case f.Reordered:
		// Moving an element changes nobody's ownership.
		f.Owner = ""
		f.Cause = plan.CauseOf(weAlone && !v.current, v.current)
	default:
		f.Cause = plan.CauseOf(weAlone, v.current)
		f.Live = inDeclaredForm(p.shape, f.Declared, f.Live)
		isStoredOtherwise := p.predicted.Text() != f.Declared.Str() && !object.SameQuantity(f.Declared, p.predicted)
		if p.predicted.Defined() && f.Declared.Kind() == value.KindString && isStoredOtherwise {
			f.Detail = "the server or a webhook rewrites this value"
		}
	}
}

// ownerOf names those who wrote a value. We are named only if nobody else is.
func ownerOf(claims []claim) string {
	var names []string
	for _, c := range claims {
		if (c.role != ours || len(claims) == 1) && !slices.Contains(names, c.name) {
			names = append(names, c.name)
		}
	}
	return strings.Join(names, ", ")
}
