package refusals

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

var sectionNames = []string{
	"AWSTemplateFormatVersion", "Description", "Metadata", "Parameters", "Rules", "Mappings", "Conditions", "Transform",
	"Resources", "Outputs", "Hooks",
}

func (c *checker) section(f value.Field) {
	switch f.Key {
	case "AWSTemplateFormatVersion":
		if f.Value.Str() != "2010-09-09" {
			c.Field(c.doc, f.Key, "must be 2010-09-09")
		}
	case "Description":
		if !f.Value.Scalar() || len(f.Value.Str()) > 1024 {
			c.Field(c.doc, f.Key, "must be text of at most 1024 bytes")
		}
	case "Parameters", "Mappings", "Conditions", "Outputs":
		if f.Value.Object() == nil {
			c.Field(c.doc, f.Key, "must be an object")
		}
	default:
		if !c.macros && !slices.Contains(sectionNames, f.Key) {
			c.Key(c.doc, f, "is no section of a template")
		}
	}
}

func isParameterType(name string) bool {
	if inner, ok := strings.CutPrefix(name, "AWS::SSM::Parameter::Value<"); ok {
		return isParameterType(strings.TrimSuffix(inner, ">"))
	}
	if inner, ok := strings.CutPrefix(name, "List<"); ok {
		return isParameterType(strings.TrimSuffix(inner, ">"))
	}
	return strings.HasPrefix(name, "AWS::") || slices.Contains([]string{"String", "Number", "CommaDelimitedList"}, name)
}

func (c *checker) parameter(f value.Field) {
	p := f.Value
	if c.doc.Get("Resources", f.Key).Defined() {
		c.In(p, "a parameter and a resource cannot share a logical ID")
	}
	c.onlyKeys(p, "a parameter", "Type", "Default", "Description", "ConstraintDescription", "NoEcho",
		"AllowedValues", "AllowedPattern", "MinLength", "MaxLength", "MinValue", "MaxValue")
	kind := p.Get("Type").Str()
	if !isParameterType(kind) {
		c.Field(p, "Type", "must be String, Number, CommaDelimitedList, List<…> or one of AWS's own types")
	}
	if allowed := p.Get("AllowedValues"); allowed.Defined() && allowed.Kind() != value.KindArray {
		c.Field(p, "AllowedValues", "must be a list")
	}
	c.oneOf(p, "NoEcho", "true", "false")
	switch kind {
	case "Number":
		c.forbid(p, "on a Number", "MinLength", "MaxLength", "AllowedPattern")
	case "String":
		c.forbid(p, "on a String", "MinValue", "MaxValue")
	}
	// The default of a Systems Manager type is the name of a parameter there, and not its value.
	fallback := p.Get("Default")
	if fallback.Nullish() || !fallback.Scalar() || strings.HasPrefix(kind, "AWS::SSM") || template.IsDynamic(fallback.Str()) {
		return
	}
	isList := kind == "CommaDelimitedList" || strings.HasPrefix(kind, "List<")
	if !isList || slices.Contains(p.Get("AllowedValues").Strings(), fallback.Text()) {
		c.parameterDefault(p, fallback.Text())
		return
	}
	for item := range strings.SplitSeq(fallback.Text(), ",") {
		c.parameterDefault(p, strings.TrimSpace(item))
	}
}

func (c *checker) parameterDefault(p value.Value, given string) {
	v := value.String(given)
	length := value.Number(utf8.RuneCountInString(given))
	_, isNumber := number(v)
	allowed := p.Get("AllowedValues").Items()
	same := func(choice value.Value) bool {
		_, comparable := number(choice)
		sameNumber := comparable && isNumber && !above(choice, v) && !above(v, choice)
		return sameNumber || strings.TrimSpace(choice.Text()) == given
	}
	switch pattern := p.Get("AllowedPattern").Str(); {
	case p.Get("Type").Str() == "Number" && !isNumber && given != "":
		c.Field(p, "Default", "must be a number")
	case len(allowed) > 0 && !slices.ContainsFunc(allowed, same):
		c.Field(p, "Default", "is not among the AllowedValues")
	case pattern != "" && !schema.Matches("^(?:"+pattern+")$", given):
		c.Field(p, "Default", "does not match the AllowedPattern")
	case above(v, p.Get("MaxValue")), above(p.Get("MinValue"), v):
		c.Field(p, "Default", "is outside MinValue and MaxValue")
	case above(length, p.Get("MaxLength")), above(p.Get("MinLength"), length):
		c.Field(p, "Default", "is outside MinLength and MaxLength")
	}
}

func (c *checker) mapping(m value.Value) {
	if c.macros {
		return
	}
	for _, top := range m.Fields() {
		if top.Value.Object() == nil {
			c.Field(m, top.Key, "must be an object: a mapping has two levels of keys")
		}
		for _, second := range top.Value.Fields() {
			if second.Value.Object() != nil {
				c.Field(top.Value, second.Key, "must be text or a list: a mapping holds no functions, and no third level")
			}
		}
	}
}

func (c *checker) output(o value.Value) {
	c.onlyKeys(o, "an output", "Value", "Description", "Export", "Condition")
	if v := o.Get("Value"); v.Container() && !template.Deferred(v) {
		c.Field(o, "Value", "must be text: join a list with Fn::Join")
	}
	c.require(o.Get("Export"), "", "Name")
	c.matches(o.Get("Export"), "Name", `^[A-Za-z0-9:-]{1,255}$`, `at most 255 letters, digits, ":" and "-"`)
	c.functions(o)
	c.conditionalUses(o, o.Get("Condition").Str())
}

// snapshotTypes are those that CloudFormation can take a snapshot of.
var snapshotTypes = strings.Fields(`AWS::DocDB::DBCluster AWS::EC2::Volume AWS::ElastiCache::CacheCluster AWS::ElastiCache::ReplicationGroup
	AWS::Neptune::DBCluster AWS::RDS::DBCluster AWS::RDS::DBInstance AWS::Redshift::Cluster`)

func (c *checker) envelope(m *template.Member) {
	e := m.Envelope
	if !c.macros {
		c.onlyKeys(e, "a resource", append(template.ResourceAttributes(), "Type", "Version", "Description")...)
	}
	for _, key := range []string{"DeletionPolicy", "UpdateReplacePolicy"} {
		if is(e.Get(key), "Snapshot") && !slices.Contains(snapshotTypes, m.Type) {
			c.Field(e, key, "cannot be Snapshot for a %s", m.Type)
		}
	}
	if strings.HasSuffix(m.Type, "::MODULE") {
		c.forbid(e, "on a module", "CreationPolicy", "UpdatePolicy")
		c.forbid(e.Get("Metadata"), "by a template: CloudFormation writes it", "AWS::CloudFormation::Module")
		c.aboutMember(m)
		c.forbid(m.Body, "on a module", "Tags")
	}
	if strings.HasPrefix(m.Type, "AWS::Serverless::") {
		c.serverless(m)
	}
	for _, ref := range template.References(e.Get("Metadata").Without("AWS::CloudFormation::Init", "AWS::CloudFormation::Authentication")) {
		if ref.Section == template.Values && template.NoEcho(c.doc.Get("Parameters", ref.Name)) {
			c.Field(e, "Metadata", "holds %s, and CloudFormation does not mask a NoEcho value there", ref.Name)
		}
	}
	c.aboutMember(m)
	c.conditionalUses(m.Body, e.Get("Condition").Str())
}

// conditionalUses reports a reference, from what is always made, to a resource that is made only under a condition.
// Between two conditions it says nothing: one may follow from the other.
func (c *checker) conditionalUses(v value.Value, condition string) {
	function, _ := template.Intrinsic(v)
	switch {
	case condition != "", function == "Fn::If":
	case function == "Ref", function == "Fn::GetAtt", function == "Fn::Sub":
		for _, ref := range template.References(v) {
			needs := c.doc.Get("Resources", ref.Name, "Condition").Str()
			if needs != "" && ref.MayBeResource() && !strings.Contains(v.JSON(), "Fn::If") {
				c.In(v, "refers to %s, which does not exist unless %s holds", ref.Name, needs)
			}
		}
	default:
		for _, item := range v.Items() {
			c.conditionalUses(item, "")
		}
		for _, f := range v.Fields() {
			c.conditionalUses(f.Value, "")
		}
	}
}

// serverlessNeeds holds what each of SAM's types must have, of itself or from Globals.
var serverlessNeeds = map[string][]string{"Api": {"StageName"}, "LayerVersion": {"ContentUri"}, "Application": {"Location"}}

func (c *checker) serverless(m *template.Member) {
	kind := strings.TrimPrefix(m.Type, "AWS::Serverless::")
	if !c.macros {
		c.Field(m.Envelope, "Type", "needs the Transform AWS::Serverless-2016-10-31")
		return
	}
	globals := c.doc.Get("Globals", kind)
	for i, name := range m.Envelope.Get("IgnoreGlobals").Items() {
		if !globals.Get(name.Str()).Defined() {
			c.Item(m.Envelope.Get("IgnoreGlobals"), i, "is not among the Globals of a %s", kind)
		}
	}
	c.aboutMember(m)
	needs := serverlessNeeds[kind]
	isZip := c.lacks(m.Body, "PackageType", "ImageUri") || is(m.Body.Get("PackageType"), "Zip")
	if kind == "Function" && isZip {
		needs = []string{"Handler", "Runtime"}
	}
	for _, key := range needs {
		if !globals.Get(key).Defined() {
			c.require(m.Body, "", key)
		}
	}
	if alias := m.Body.Get("AutoPublishAlias"); alias.Container() && (len(alias.Fields()) != 1 || alias.Get("Fn::GetAtt").Defined()) {
		c.Field(m.Body, "AutoPublishAlias", "must be text, or a Ref of a parameter")
	}
}
