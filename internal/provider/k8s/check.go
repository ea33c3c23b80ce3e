package k8s

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/lexicon/mistake"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/catalog"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
	"github.com/cantor-iac/cantor/internal/provider/k8s/refusals"
	"github.com/cantor-iac/cantor/internal/support/bounded"
)

// A verdict is what is known of one resource by itself.
type verdict struct {
	isGiven  bool
	key      object.Key
	scales   bool
	problems source.Diagnostics
}

// judge records the secrets of r, and finds what is wrong with it.
func judge(r *lexicon.Resource, kind *catalog.Kind, c *lexicon.Context) verdict {
	recordSecrets(r, c)
	r.GuessSecrets(c.Secrets)
	r.Info = kind.Type
	found := checkIdentity(r)
	if c.Validate && !r.Unchecked && found == nil {
		found = validate(r, kind.Type, c.Config.Get(Name, "allowUnknownFields"))
		// The finer rules would only repeat what a missing or misspelt field has caused.
		if found.Err() == nil {
			found = append(found, refusals.Check(r)...)
		}
	}
	key := object.KeyOf(r.Body)
	if !kind.Namespaced {
		key.Namespace = ""
	}
	_, scales := object.Scaled(r.Body, key.Namespace)
	return verdict{isGiven: true, key: key, scales: scales, problems: append(found, checkMarkers(r, c.Owner)...)}
}

// check gives each resource its verdict if it has none yet, and finds what is wrong between them. A nil one is passed over.
func check(resources []*lexicon.Resource, verdicts []verdict, kinds *kindSet, c *lexicon.Context) (problems source.Diagnostics) {
	for i, r := range resources {
		kind := verdicts[i].key.GroupKind
		if r != nil && !verdicts[i].isGiven {
			kind = object.KindOf(r.Body)
		}
		if kind == object.CRD {
			kinds.define(r.Body)
		}
	}
	bounded.OnCores(resources, func(i int, r *lexicon.Resource) {
		if r != nil && !verdicts[i].isGiven {
			verdicts[i] = judge(r, kinds.of(r.Body), c)
		}
	})
	byKey := make(map[object.Key]*lexicon.Resource, len(resources))
	for i, r := range resources {
		problems = append(problems, verdicts[i].problems...)
		key := verdicts[i].key
		first := byKey[key]
		if first == nil || key.Name == "" {
			byKey[key] = r
		} else if clashMatters(first, r, c) {
			problems.Errorf(r.Span, "%s and %s are the same object, %s", first.Name, r.Name, key).
				WithNote(first.Span, "%s is declared here", first.Name).WithHint("give one of them another metadata.name")
		}
	}
	for i, r := range resources {
		if verdicts[i].scales {
			problems = append(problems, checkAutoscaler(r, byKey)...)
		}
	}
	return append(problems, kinds.stored.Problems()...)
}

// clashMatters reports whether two declarations of one object are an error. With a
// name that nobody wrote they always are: the user cannot have meant it.
func clashMatters(a, b *lexicon.Resource, c *lexicon.Context) bool {
	if a.Handling.Stage == entity.Unplanned || b.Handling.Stage == entity.Unplanned {
		return false // a chart's hook may have the name of an object that takes its place
	}
	checked := c.Validate && !a.Unchecked && !b.Unchecked
	return checked || hasDerivedName(a) || hasDerivedName(b)
}

func recordSecrets(r *lexicon.Resource, c *lexicon.Context) {
	parts := object.SecretParts(r.Body)
	for _, hold := range r.Holds {
		if parts != nil && object.IsSecretPath(hold.Path) {
			parts = append(parts, hold.Initial)
		}
	}
	for _, part := range parts {
		c.Secrets.Add(part)
	}
}

func hasDerivedName(r *lexicon.Resource) bool {
	o := r.Body.Get("metadata", "name").Origin
	return o != nil && o.How == value.Added && o.Note == derivedNote
}

// checkIdentity makes sure that r can be addressed. The finer rules for names are in package refusals.
func checkIdentity(r *lexicon.Resource) (problems source.Diagnostics) {
	for _, hold := range r.Holds {
		switch path := hold.Path.String(); path {
		case "metadata.name", "metadata.namespace":
			problems.Errorf(hold.Origin.Site().Or(r.Span), "%s: %s identifies the object, so it cannot be held elsewhere", r.Name, path)
			return problems
		}
	}
	for _, key := range []string{"name", "namespace"} {
		v := r.Body.Get("metadata", key)
		switch text := v.Str(); {
		case key == "namespace" && v.Nullish(), key == "namespace" && v.Data == "":
		case key == "name" && object.NamedByServer(r.Body.Get("metadata")):
		case text == "":
			problems.Errorf(v.Span().OwnOr(r.Span), "%s: metadata.%s must be a string that is not empty", r.Name, key)
		case text == "." || text == ".." || strings.ContainsAny(text, "/%"):
			problems.Errorf(v.Span().OwnOr(r.Span), `%s: metadata.%s cannot be "." or "..", or contain "/" or "%%"`, r.Name, key)
		}
	}
	return problems
}

func validate(r *lexicon.Resource, t *schema.Type, allowed value.Value) source.Diagnostics {
	kind := r.Body.Get("kind").Str()
	options := schema.Options{
		Subject: r.Name, Span: r.Span, SkipPaths: r.HeldPaths(), EmptyEnums: true,
		DoubtRule: mistake.Rule, Inspect: refusals.Scalar,
		UnknownHint: "if your cluster is newer than cantor's schemas, list the field under k8s.allowUnknownFields in the config",
		AllowUnknown: func(parent value.Path, name string) bool {
			// The config names the end of a path that starts with the kind and skips elements.
			place := "." + kind + "." + strings.ReplaceAll(parent.Key(name).Pattern(), ".*", "")
			listed := slices.ContainsFunc(allowed.Strings(), func(end string) bool { return strings.HasSuffix(place, "."+end) })
			return listed || allowed.True()
		},
	}
	var problems source.Diagnostics
	for _, hold := range r.Holds {
		problems = append(problems, validateHold(r, hold, t, options)...)
	}
	// The server ignores a status, and an exported one is seldom complete.
	if t.Field("status") != nil {
		options.SkipPaths = append(options.SkipPaths, value.Keys("status"))
	}
	return append(problems, schema.Validate(r.Body, t, options)...)
}

// validateHold checks the path of a held field, which the body lacks, and its initial value.
func validateHold(r *lexicon.Resource, hold plan.Hold, t *schema.Type, options schema.Options) (problems source.Diagnostics) {
	site := hold.Origin.Site().Or(r.Span)
	held := t
	for i, step := range hold.Path {
		if step.Element {
			held = held.Element()
			continue
		}
		parent := held
		held = parent.Child(step.Key)
		isListKey := i > 0 && hold.Path[i-1].Element && slices.Contains(keysAt(t, hold.Path[:i-1]), step.Key)
		closed := parent != nil && parent.Kind == schema.Object && !parent.Open
		switch {
		case isListKey:
			problems.Errorf(site, "%s: %s identifies its element, so it cannot be held elsewhere", r.Name, hold.Path)
		case closed && held == nil && !options.AllowUnknown(hold.Path[:i], step.Key):
			problems.Errorf(site, "%s: unknown field %s", r.Name, hold.Path[:i+1]).
				WithHint(source.DidYouMean(step.Key, parent.FieldNames(0)))
		}
	}
	initial := schema.Options{Subject: r.Name, Span: r.Span, Prefix: hold.Path}
	return append(problems, schema.Validate(hold.Initial, held, initial)...)
}

// keysAt returns the key fields of the list at path.
func keysAt(t *schema.Type, path value.Path) []string {
	for _, step := range path {
		if step.Element {
			t = t.Element()
		} else {
			t = t.Child(step.Key)
		}
	}
	if t == nil {
		return nil
	}
	return t.Keys
}

func checkMarkers(r *lexicon.Resource, owner plan.Owner) (problems source.Diagnostics) {
	if owner.Stack == "" {
		return nil
	}
	for _, marker := range [][2]string{{object.ManagedByLabel, object.Tool}, {object.StackLabel, owner.Stack}} {
		if label := r.Body.Get("metadata", "labels", marker[0]); label.Str() != marker[1] {
			problems.Warningf(label.Span().OwnOr(r.Span), "%s overrides the ownership label %s, so this stack will never prune it",
				r.Name, marker[0])
		}
	}
	return problems
}

// checkAutoscaler warns about an autoscaler whose target does not leave its replicas to it.
func checkAutoscaler(r *lexicon.Resource, byKey map[object.Key]*lexicon.Resource) (problems source.Diagnostics) {
	key, scales := object.Scaled(r.Body, object.Meta(r.Body, "namespace"))
	if !scales {
		return nil
	}
	target := byKey[key]
	if target == nil || target.Held("spec.replicas") {
		return nil
	}
	hint := `write replicas: heldElsewhere({ by: "hpa", reason: "autoscaled" }), so that an apply leaves it alone`
	// YAML cannot hold a field, and leaves it to the autoscaler by not declaring it.
	if target.Native {
		if target.Body.Get("spec", "replicas").Nullish() {
			return nil
		}
		hint = "leave replicas out, so that an apply does not set it back"
	}
	problems.Warningf(target.Body.Get("spec", "replicas").Span().OwnOr(target.Span),
		"%s: spec.replicas is not held, but the HorizontalPodAutoscaler %s scales it", target.Name, r.Name).
		WithHint(hint)
	return problems
}
