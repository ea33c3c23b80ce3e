package aws

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/lexicon/mistake"
	"github.com/cantor-iac/cantor/internal/provider/aws/catalog"
	"github.com/cantor-iac/cantor/internal/provider/aws/refusals"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

// A checker finds what CloudFormation would refuse in one template.
type checker struct {
	*template.Stack
	*source.Diagnostics
	places map[entryKey]source.Span
	// macros may add resources and properties that the template does not show.
	macros bool
	// ownMacros are not AWS's, and may give a property any other shape.
	ownMacros bool
}

// finish records a template's secrets and dependencies, and checks it.
func finish(s *template.Stack, c *lexicon.Context, places map[entryKey]source.Span, found *source.Diagnostics) {
	findSecrets(s, c.Secrets)
	check := checker{Stack: s, Diagnostics: found, places: places, macros: c.Validate && template.Transformed(s.Document)}
	check.ownMacros = slices.ContainsFunc(s.Document.Get("Transform").AsList(), func(macro value.Value) bool {
		name := cmp.Or(macro.Str(), macro.Get("Name").Str())
		return name != "" && !strings.HasPrefix(name, "AWS::")
	})
	for _, declared := range s.Document.Get("Resources").Fields() {
		m := s.Members[declared.Key]
		if m == nil {
			continue
		}
		references := template.ReferencesOf(declared.Value)
		for _, ref := range template.Prerequisites(declared.Value) {
			other := s.Members[ref.Name]
			if other != nil && ref.MayBeResource() && !slices.Contains(m.After, other.Name) {
				m.After = append(m.After, other.Name)
			}
		}
		if c.Validate && !m.Unchecked {
			check.resource(m)
			check.functions(m.Name, declared.Value, m.Span)
			check.references(m.Name, references, m.Span)
		}
	}
	if c.Validate {
		check.sections()
		check.cycles()
		*found = mistake.Add(*found, refusals.Check(s, check.place))
		check.limits(c.Profile(name).Get("templateBucket").Defined())
	}
}

// An entryKey names an entry of a template's section.
type entryKey struct{ section, id string }

// keyOf gives a parameter the key of a resource, since Ref takes both and their names must differ.
func keyOf(section, id string) entryKey {
	if section == "Parameters" {
		section = "Resources"
	}
	return entryKey{section, id}
}

func (c checker) place(section, id string) source.Span { return c.places[keyOf(section, id)] }

func (c checker) resource(m *template.Member) {
	t := catalog.Lookup(m.Type)
	// The CDK adds its metadata to every template, and no schema is published for it.
	hasNone := m.Custom || m.Type == "AWS::CDK::Metadata" || strings.HasSuffix(m.Type, "::MODULE")
	if t.Schema == nil && !hasNone && strings.HasPrefix(m.Type, "AWS::") {
		if _, known := catalog.ClassOf(m.Type); !known {
			c.Warningf(m.Span, "%s: cantor has no schema for %s, so its properties are not checked", m.Name, m.Type).
				WithHint(source.DidYouMean(m.Type, catalog.TypeNames()))
		}
	}
	options := schema.Options{
		Subject: m.Name, Span: m.Span, SkipPaths: append(m.HeldPaths(), m.Local...), Skip: template.Deferred, LooseScalars: true, FoldEnums: true,
		DoubtRule: mistake.Rule, MayVanish: refusals.MayVanish,
		UnknownHint: "if AWS added it after this version of cantor, build with --no-validate",
		AllowUnknown: func(parent value.Path, key string) bool {
			// A custom resource hands all its properties on to its provider.
			handedOn := len(parent) == 0 && m.Type == "AWS::CloudFormation::CustomResource"
			return handedOn || strings.HasPrefix(key, "Fn::")
		},
	}
	for _, d := range schema.Validate(m.Body, t.Schema, options) {
		if c.ownMacros {
			d.Severity = source.Warning
		}
		*c.Diagnostics = append(*c.Diagnostics, d)
	}

	policies := func(names ...string) *schema.Type { return &schema.Type{Kind: schema.String, Enum: names} }
	object := &schema.Type{Kind: schema.Map}
	envelope := &schema.Type{Kind: schema.Object, Open: true, Fields: []schema.Field{
		{Name: "Condition", Type: &schema.Type{Kind: schema.String}},
		{Name: "CreationPolicy", Type: object},
		{Name: "DeletionPolicy", Type: policies("Delete", "Retain", "RetainExceptOnCreate", "Snapshot")},
		{Name: "UpdatePolicy", Type: object},
		{Name: "UpdateReplacePolicy", Type: policies("Delete", "Retain", "Snapshot")},
	}}
	*c.Diagnostics = append(*c.Diagnostics, schema.Validate(m.Envelope, envelope, schema.Options{
		Subject: m.Name,
		Span:    m.Span,
		Skip:    template.Deferred,
	})...)
	c.nestedParameters(m)
}

// functions reports the calls in v of functions that CloudFormation lacks.
func (c checker) functions(subject string, v value.Value, site source.Span) {
	if function, _ := template.Intrinsic(v); function != "" && function != "Ref" && !template.IsFunction(function) && !c.macros {
		c.Errorf(v.Span().OwnOr(site), "%s: %s is not a CloudFormation function", subject, function)
	}
	for _, item := range v.Items() {
		c.functions(subject, item, site)
	}
	for _, f := range v.Fields() {
		c.functions(subject, f.Value, site)
	}
}

func (c checker) references(subject string, references []template.Reference, site source.Span) {
	for _, ref := range references {
		var known []string
		noun := strings.ToLower(strings.TrimSuffix(string(ref.Section), "s"))
		sections := []string{string(ref.Section)}
		if ref.Section == template.Values {
			noun = "resource or parameter"
			sections = []string{"Resources", "Parameters"}
			for _, pseudo := range template.PseudoParameters() {
				known = append(known, "AWS::"+pseudo)
			}
		}
		declares := func(section string) bool { return c.Document.Get(section, ref.Name).Defined() }
		switch {
		case slices.ContainsFunc(sections, declares):
			if m := c.Members[ref.Name]; m != nil && ref.Attribute != "" {
				c.attribute(subject, m, ref.Attribute, ref.At.Span().OwnOr(site))
			}
		case ref.MayBeResource() && c.mayComeFromModule(ref.Name):
		case !c.macros && !slices.Contains(known, ref.Name):
			for _, section := range sections {
				known = slices.AppendSeq(known, c.Document.Get(section).Object().Keys())
			}
			hint := source.DidYouMean(ref.Name, slices.Values(known))
			if hint == "" && strings.Contains(ref.At.Str(), "${") {
				hint = "in Sub, ${!name} stands for the text ${name}"
			}
			c.Errorf(ref.At.Span().OwnOr(site), "%s refers to %s, but the template has no such %s", subject, ref.Name, noun).WithHint(hint)
		}
	}
}

// mayComeFromModule reports whether name begins with the logical ID of a module, as those of its resources do.
func (c checker) mayComeFromModule(name string) bool {
	for id, m := range c.Members {
		if strings.HasSuffix(m.Type, "::MODULE") && strings.HasPrefix(name, id) {
			return true
		}
	}
	return false
}

func (c checker) attribute(subject string, of *template.Member, attribute string, span source.Span) {
	t := catalog.Lookup(of.Type)
	if output, ok := strings.CutPrefix(attribute, "Outputs."); ok && of.Nested != nil {
		if outputs := of.Nested.Document.Get("Outputs"); !outputs.Get(output).Defined() {
			c.Errorf(span, "%s: nested stack %s has no output %s", subject, of.ID, output).
				WithHint(source.DidYouMean(output, outputs.Object().Keys()))
		}
		return
	}
	if t.Schema == nil || of.Custom || of.Unchecked || of.Type == "AWS::CloudFormation::CustomResource" || t.HasAttribute(attribute) {
		return
	}
	// CloudFormation returns some properties as attributes, and no schema says which.
	if first, _, _ := strings.Cut(attribute, "."); t.Schema.Field(first) != nil && !slices.Contains(t.Attributes, first) {
		c.Warningf(span, "%s: %s is a property of %s, and may not be one of its attributes", subject, attribute, of.Type)
		return
	}
	hint := source.DidYouMean(attribute, slices.Values(t.Attributes))
	if hint == "" && len(t.Attributes) > 0 {
		hint = "it has " + strings.Join(t.Attributes, ", ")
	}
	c.Errorf(span, "%s: %s (%s) has no attribute %s", subject, of.ID, of.Type, attribute).WithHint(hint)
}

func (c checker) sections() {
	for _, section := range []string{"Parameters", "Resources", "Conditions", "Mappings", "Outputs"} {
		for _, f := range c.Document.Get(section).Fields() {
			site := c.place(section, f.Key)
			if strings.HasPrefix(f.Key, "Fn::") {
				continue
			}
			// The names of conditions and mappings are not held to letters and digits.
			misspelt := section != "Conditions" && section != "Mappings" && f.Key != alphanumeric(f.Key)
			if misspelt || len(f.Key) > template.MaxNameLength {
				c.Errorf(site, "logical ID %q must be at most %d ASCII letters and digits", f.Key, template.MaxNameLength)
			}
			switch section {
			case "Outputs":
				if f.Value.Get("Value").Nullish() {
					c.Errorf(site, "output %s has no Value", f.Key)
				}
				fallthrough
			case "Conditions":
				c.functions(f.Key, f.Value, site)
				c.references(f.Key, template.ReferencesOf(f.Value), site)
			case "Parameters":
				if f.Value.Get("Default").Container() {
					c.Errorf(site, "the default of parameter %s must be text or a number", f.Key).
						WithHint("write a list as text with commas; a default cannot refer to anything")
				}
			}
		}
	}
}

func (c checker) cycles() {
	_, cycles := template.Order(c.Document)
	for _, cycle := range cycles {
		start := cycle[len(cycle)-1].Name
		names := []string{start}
		for _, ref := range cycle {
			names = append(names, ref.Name)
		}
		d := c.Errorf(c.place("Resources", start), "circular reference, a cycle that CloudFormation cannot order: %s",
			strings.Join(names, " -> "))
		for i, ref := range cycle {
			d.WithNote(ref.At.Span().OwnOr(c.place("Resources", names[i])), "%s refers to %s", names[i], ref.Name)
		}
	}
}
