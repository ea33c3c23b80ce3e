package deploy

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
)

// A comparison is one declared resource against one reading of it.
type comparison struct {
	*resolution
	session  *session
	resource *resource

	declared, live value.Value // without markers and identity; live is undefined if it does not exist
	rules          plan.Rules
	fields         []plan.Field

	// public is the declared body without its secrets, and without what live resources and the clock gave.
	public value.Value
	// records are the tags of stacks' records, which a group carries through a write.
	records []value.Field
	// supposesNothing turns off the rules that only guess at what the service fills in.
	supposesNothing bool

	digest, prints string
	lastPrints     string
	stack          string          // as the template or else the live resource names it
	prefix         string          // of the facts of a child, which share its holder's tags
	prior          map[string]bool // the facts that the last apply recorded
	facts          []string        // those to record now, weightiest first
	owed           []string        // those to keep until a child's write has succeeded
	// blindEdit means that source changed a write-only property, which no read can show.
	blindEdit bool
}

// compare returns what a plan shows of r: the differences that are not settled or accepted, and what the user claims.
func (s *session) compare(ctx context.Context, r *resource, live value.Value) *comparison {
	c := s.compareByRules(ctx, r, live)
	if !live.Defined() {
		return c
	}
	if len(r.settled) > 0 {
		c.sift(r.settled)
	}
	entry := plan.Entry{Name: r.Name, Fields: c.fields}
	s.Baseline.Accept(&entry)
	c.takeClaimed(live)
	return c
}

func (c *comparison) newRules() plan.Rules {
	return plan.Rules{
		Declared: c.judgeDeclared, LiveOnly: c.judgeLiveOnly, List: ListRule,
		LiveKey: func(n plan.Node, key string) string { return armexpr.Key(n.Live, key) },
	}
}

func (s *session) compareByRules(ctx context.Context, r *resource, live value.Value) *comparison {
	c := &comparison{resolution: s.resolve(ctx, r, r.Body), session: s, resource: r, prefix: r.prefix()}
	c.rules = c.newRules()
	ignored := []string{"name", "id", "type", "apiVersion", "etag", "systemData", "resourceGroup", "subscriptionId"}
	if !r.kind.Located() && r.kind.Schema != nil {
		ignored = append(ignored, "location")
	}
	c.declared = withoutMarkers(c.want, ignored...)
	stable := withoutMarkers(c.stable, ignored...)
	if stable.Get("tags").Empty() {
		stable.Object().Delete("tags")
	}
	c.public = s.Secrets.HideDeclared(stable)
	c.prints = printsOf(c.public)
	c.stack = cmp.Or(tag(c.want, MarkerKeys.Stack), tag(live, MarkerKeys.Stack))
	last := s.memoryOf(r, live)
	c.prior = last.facts
	c.lastPrints = last.prints
	// The first release hid no guessed secrets from its digest, which stands until source changes.
	if c.digest = digest(stable.Canonical()); !last.isDigest(c.digest) {
		c.digest = digest(c.public.Canonical())
	}
	applied := last.isDigest(c.digest)
	c.record(stable)
	if !live.Defined() {
		return c
	}
	c.records = slices.DeleteFunc(slices.Clone(live.Get("tags").Fields()), func(f value.Field) bool { return !isRecordTag(f.Key) })
	c.live = withoutMarkers(live, ignored...)
	c.fields = c.rules.Compare(c.declared, c.live, c.schema(), r.Holds)
	for i := range c.fields {
		c.describe(&c.fields[i], applied)
	}
	return c
}

// keepsGenerated reports whether v is a secret that this run has made up, in a resource that keeps the one that it has.
func (c *comparison) keepsGenerated(v value.Value) bool {
	return c.resolution != nil && c.generated[v.Origin] && c.live.Defined() && !c.session.regenerates
}

// schema picks the variant by the whole body, since a type's name may be its discriminator.
func (c *comparison) schema() *schema.Type {
	t := c.resource.kind.Schema
	if t != nil && t.Discriminator == "name" {
		return t.For(value.Record(value.F("name", value.String(lastSegment(c.resource.id)))))
	}
	return t
}

func (c *comparison) fact(kind string, path value.Path) string {
	return token(c.prefix + kind + " " + fold(path.String()))
}

// record lists the facts that the next plan will need: which fields are
// declared, which of them are secrets, and what the write-only ones hold.
func (c *comparison) record(stable value.Value) {
	type fact struct {
		rank  int
		token string
	}
	var facts []fact
	var blind []string
	walk(nil, stable, func(path value.Path, v value.Value) {
		if !v.Container() && c.writeOnly(path) {
			blind = append(blind, path.String()+"="+v.JSON())
		}
	})
	if slices.Sort(blind); len(blind) > 0 {
		current := token(c.prefix + "write-only " + strings.Join(blind, "\n"))
		facts = append(facts, fact{-1, current})
		c.blindEdit = !c.prior[current]
	}
	walk(nil, c.declared, func(path value.Path, v value.Value) {
		if len(path) == 0 || v.Nullish() {
			return
		}
		if c.secret[v.Origin] {
			facts = append(facts, fact{0, c.fact("secret", path)})
		}
		last := path[len(path)-1]
		isKey := len(path) > 1 && last.Key == "name" && path[len(path)-2].Element
		onlyGroups := !last.Element && isGrouping(last.Key)
		if last.Key != "" && !isKey && !onlyGroups {
			facts = append(facts, fact{len(path), c.fact("field", path)})
		}
	})
	slices.SortFunc(facts, func(a, b fact) int { return cmp.Or(a.rank-b.rank, cmp.Compare(a.token, b.token)) })
	for _, f := range facts {
		c.facts = append(c.facts, f.token)
	}
}

// walk visits v and all below it, by the paths that a comparison gives them.
func walk(path value.Path, v value.Value, visit func(value.Path, value.Value)) {
	visit(path, v)
	for _, f := range v.Fields() {
		walk(path.Key(f.Key), f.Value, visit)
	}
	keys := elementKeys(v)
	for i, item := range v.Items() {
		if keys != nil {
			walk(path.Keyed(keys[i], i), item, visit)
		} else {
			walk(path.Index(i), item, visit)
		}
	}
}

// writeOnly reports whether the schema says that path, or something above it, is never returned.
func (c *comparison) writeOnly(path value.Path) bool {
	t := c.schema()
	for i, step := range path {
		if t = t.For(c.want.At(path[:i])); step.Element {
			t = t.Element()
		} else if f := t.Field(step.Key); f != nil && f.Flags.Has(schema.WriteOnly) {
			return true
		} else {
			t = t.Child(step.Key)
		}
	}
	return false
}

func (c *comparison) describe(f *plan.Field, digestMatches bool) {
	switch f.Kind {
	case plan.Removed:
		f.Cause = plan.CauseSource
		c.owed = append(c.owed, c.fact("field", f.Path))
	case plan.Changed, plan.Absent, plan.Unclaimed:
		if f.Cause = plan.CauseOf(false, digestMatches); !digestMatches {
			f.Cause = c.causeOf(f)
		}
	case plan.Unverifiable:
		if f.Detail = "Azure does not return it"; c.unknown[f.Declared.Origin] != nil {
			f.Detail = c.session.Secrets.Redact(c.unknown[f.Declared.Origin].Error())
		} else if c.keepsGenerated(f.Declared) {
			f.Detail = "it was generated when the resource was made, and stays"
		}
	}
	f.Replaces = f.Kind == plan.Changed && f.Path.String() == "location"
	c.markSecret(f)
}

func (c *comparison) markSecret(f *plan.Field) {
	f.Secret = c.holdsSecret(f.Declared) || c.wasSecret(f) || isSettingValue(c.resource, f.Path, f.Declared, f.Live)
	if f.Secret {
		for _, leaf := range f.Live.Leaves() {
			if !f.Live.Container() {
				c.session.Secrets.AddText(leaf.Str())
			}
		}
	}
	// The engine would guess the same, but too late for the record of settled values.
	secrets := c.session.Secrets
	f.Secret = secrets.GuessLive(f.Path, f.Live, f.Declared) || f.Secret || secrets.Within(f.Declared) || secrets.Within(f.Live)
}

// Matches implements [plan.Matcher].
func (s *session) Matches(e *plan.Entry, f *plan.Field, declared value.Value) bool {
	r := s.byID[fold(e.ID)]
	if r == nil || r.state == nil {
		return false
	}
	// A proof reads nothing new: an expression that asks for more than the plan did stays unknown.
	noReads, cancel := context.WithCancel(context.Background())
	cancel()
	c := r.state
	return c.rules.MatchesField(c.declared, c.schema(), f, s.resolve(noReads, r, declared).want)
}

func (c *comparison) holdsSecret(declared value.Value) (found bool) {
	walk(nil, declared, func(_ value.Path, v value.Value) { found = found || c.secret[v.Origin] })
	return found
}

// wasSecret reports whether the live side holds a secret: by its name, or because we once put one there.
func (c *comparison) wasSecret(f *plan.Field) (found bool) {
	walk(f.Path, f.Live, func(path value.Path, _ value.Value) { found = found || c.prior[c.fact("secret", path)] })
	c.resource.kind.Secrets(c.live, func(secret value.Value) {
		walk(nil, secret, func(_ value.Path, part value.Value) {
			for _, leaf := range f.Live.Leaves() {
				if leaf.Str() != "" && leaf.Str() == part.Str() {
					found = true
				}
			}
		})
	})
	return found
}

func (c *comparison) has(test func(plan.Field) bool) bool { return slices.ContainsFunc(c.fields, test) }

// differs reports whether source asks for something that the resource does not have.
func (c *comparison) differs() bool {
	return c.has(func(f plan.Field) bool { return f.Kind.Updates() }) || c.editedBlind() || c.broken()
}

func (c *comparison) editedBlind() bool {
	return c.blindEdit && len(c.prior) > 0 && c.has(func(f plan.Field) bool { return f.Kind == plan.Unverifiable && c.writeOnly(f.Path) })
}

// broken reports whether the last write failed, which leaves its body in place but not in effect.
func (c *comparison) broken() bool {
	state := fold(c.live.Get("properties", "provisioningState").Str())
	return state == "failed" || state == "canceled"
}

// alwaysWritten reports whether only a write can make sure of some value.
func (c *comparison) alwaysWritten() bool {
	unrecorded := !c.resource.kind.KeepsTags() && len(c.prior) == 0
	return c.has(func(f plan.Field) bool {
		if f.Kind != plan.Unverifiable || c.keepsGenerated(f.Declared) {
			return false
		}
		// The digest would show an edit, but it leaves secrets out, and needs a tag to live in.
		return unrecorded || c.holdsSecret(f.Declared)
	})
}

// obstacle says why the resource cannot be written, if it cannot.
func (c *comparison) obstacle() string {
	for _, f := range c.fields {
		switch {
		case f.Replaces:
			return "a resource cannot move to another location: give it a new name, or delete it first"
		case f.Kind == plan.Held && f.Live.Nullish() && c.hidden(f.Path):
			return "the held field " + f.Path.String() + " cannot be read, so a write would reset it"
		}
	}
	if hasListedSecrets(c.resource) && c.live.Defined() && c.session.Applying {
		for _, secret := range c.body(value.Value{}).Get("properties", "configuration", "secrets").Items() {
			if lacksValue(secret) {
				return "its secret " + secret.Get("name").Str() + " cannot be read with listSecrets, so a write would lose it"
			}
		}
	}
	return ""
}
