package azure

import (
	"slices"
	"strings"
	"time"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/lexicon/mistake"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
	"github.com/cantor-iac/cantor/internal/provider/azure/catalog"
	"github.com/cantor-iac/cantor/internal/provider/azure/refusals"
	"github.com/cantor-iac/cantor/internal/provider/azure/template"
)

func isExpression(v value.Value) bool { return armexpr.Is(v.Str()) }

// check records a template's secrets, and validates it if that is wanted.
func check(out *lexicon.Output, c *lexicon.Context) (found source.Diagnostics) {
	recordSecrets(out.Document, out.Resources, c)
	template.EachNested(out.Resources, func(document value.Value, resources []*lexicon.Resource) {
		recordSecrets(document, resources, c)
		for _, r := range resources {
			if c.Validate && !r.Envelope.Get("existing").True() {
				found = mistake.Add(found, refusals.Check(r))
			}
		}
	})
	for _, r := range out.Resources {
		if c.Validate && !r.Unchecked {
			found = append(found, validate(r, catalog.Find(r.Type))...)
		}
	}
	// Bicep has held it against newer schemas, and its author may know of a field that those lack too.
	if armexpr.Get(out.Document, "metadata", "_generator", "name").Str() == "bicep" {
		for _, d := range found {
			d.Severity = source.Warning
		}
	}
	return found
}

func recordSecrets(document value.Value, resources []*lexicon.Resource, c *lexicon.Context) {
	for _, p := range armexpr.Get(document, "parameters").Fields() {
		armexpr.SecrecyOf(document, p.Value).Each(armexpr.Get(p.Value, "defaultValue"), c.Secrets.Add)
	}
	for _, r := range resources {
		catalog.Find(r.Type).Secrets(r.InitialBody(), func(v value.Value) {
			// A parameter's name is no secret, but an expression may spell one out.
			e, err := armexpr.Parse(v.Str())
			namesParameter := isExpression(v) && err == nil && e.Calls("parameters")
			if !namesParameter {
				c.Secrets.Add(v)
			}
		})
	}
}

func validate(r *lexicon.Resource, t catalog.Type) (found source.Diagnostics) {
	for _, leaf := range value.List(r.Body, r.Envelope).Leaves() {
		if !isExpression(leaf) {
			continue
		}
		if _, err := armexpr.Parse(leaf.Str()); err != nil {
			found.Errorf(leaf.Span().Or(r.Span), "%s: %v", r.Name, err).WithHint(`to write text in brackets, double the first: "[[text]"`)
		}
	}
	name := r.Body.Get("name")
	version := r.Envelope.Get("apiVersion")
	if name.Kind() != value.KindString || name.Str() == "" {
		found.Errorf(name.Span().Or(r.Span), "%s: name must be a string that is not empty", r.Name)
	} else if !isExpression(name) && strings.Count(name.Str(), "/")+1 != t.Segments() {
		found.Errorf(name.Span().Or(r.Span), "%s: the name of a %s has the form %sname",
			r.Name, t.Name, strings.Repeat("parent/", max(t.Segments()-1, 0)))
	}
	date := version.Str()[:min(len(version.Str()), len(time.DateOnly))]
	_, err := time.Parse(time.DateOnly, date)
	// A few types have a version that is no date, and of an unknown type nothing can be said.
	likeDefault := t.DefaultVersion == "" || date == t.DefaultVersion
	if err != nil && !likeDefault && !isExpression(version) {
		found.Errorf(version.Span().Or(r.Span), "%s: apiVersion must be a date, such as %s", r.Name, t.DefaultVersion)
	}
	if armexpr.Get(r.Envelope, "existing").Text() == "true" {
		return found // it is only referred to, so it has no body
	}
	// A rule's words are plainer than a schema's pattern, but its bounds are errors, and those must stand.
	fromSchema := validateSchema(r, t)
	isDoubt := func(d *source.Diagnostic) bool { return d.Rule != "" }
	found = append(found, slices.DeleteFunc(slices.Clone(fromSchema), isDoubt)...)
	found = mistake.Add(found, refusals.Check(r))
	return mistake.Add(found, slices.DeleteFunc(fromSchema, func(d *source.Diagnostic) bool { return !isDoubt(d) }))
}

const trustedSince = "2020"

func validateSchema(r *lexicon.Resource, t catalog.Type) source.Diagnostics {
	version := r.Envelope.Get("apiVersion").Str()
	// Only one version's schema is embedded. What it refuses in another version is a warning.
	other := !strings.EqualFold(version, t.SchemaVersion)
	options := schema.Options{
		Subject: r.Name, Span: r.Span, SkipPaths: r.HeldPaths(), Skip: isExpression,
		DoubtRule:    mistake.Rule,
		LooseScalars: true, FoldEnums: true, WarnUnknown: other, WarnEnums: other, WarnBounds: other,
		AllowUnknown: func(parent value.Path, name string) bool {
			if len(parent) > 0 {
				return name == "copy" // a loop that writes a property
			}
			if name == "resourceGroup" || name == "subscriptionId" { // where a nested deployment goes
				return t.Is("Microsoft.Resources/deployments")
			}
			// ARM takes a location on any resource, and older templates give every child one.
			return name == "location"
		},
	}
	if other {
		options.UnknownHint = "it may exist in API version " + version + "; the embedded schema is that of " + t.SchemaVersion
	}
	// The schema describes the last part of the name only.
	body := value.Record(append([]value.Field(nil), r.Body.Fields()...)...).From(r.Body.Origin)
	if name := body.Get("name"); !isExpression(name) {
		body.Object().Set("name", value.String(name.Str()[strings.LastIndex(name.Str(), "/")+1:]).From(name.Origin))
	}
	if f := t.Schema.For(body).Field("properties"); f != nil && f.Flags.Has(schema.Required) && !body.Get("properties").Defined() {
		body.Object().Set("properties", value.Record().From(body.Origin)) // so that what it lacks is named
	}
	if t.Schema != nil && !catalog.Writable(t.Schema.For(body), "name") && t.Schema.Discriminator != "name" {
		options.SkipPaths = append(options.SkipPaths, value.Keys("name"))
	}
	found := schema.Validate(body, t.Schema, options)
	// A class's default version is close to the schema's. Of one that source picks, the schema may
	// know nothing, and the older schemas demand and forbid much that their services do not.
	origin := r.Envelope.Get("apiVersion").Origin
	isPicked := (other || version < trustedSince) && (origin == nil || origin.How != value.Added)
	for _, d := range found {
		if ignoredByARM := strings.HasSuffix(d.Message, "is read-only"); ignoredByARM || isPicked {
			d.Severity = source.Warning
		}
	}
	return found
}
