// Package catalog is what cantor knows about CloudFormation's resource types:
// their classes, their schemas, and which of them store data or hold secrets.
// The embedded files are written by the gen command.
package catalog

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/aws/catalog/meta"
)

var (
	//go:embed schemas.bin
	schemas string
	//go:embed classes.tsv
	classes schema.Table
	//go:embed types.tsv
	exportsByType schema.Table

	archive = schema.Open(schemas)
	loaded  sync.Map // type name to *Type
)

// StackType is the type of a nested stack.
const StackType = "AWS::CloudFormation::Stack"

// A Class is a generated export.
type Class struct {
	Export, Type string
	Resource     bool // else a property
	Taggable     bool
	// Members are the attributes as source writes them: Endpoint_Address.
	Members []string
}

// ClassNamed returns the class that is exported under a name.
func ClassNamed(export string) (Class, bool) {
	row, ok := classes.Lookup(export)
	c := Class{Export: export, Type: row.Column(2), Resource: row.Column(1) == "resource", Taggable: row.Column(3) == "yes"}
	if members := row.Column(4); members != "" {
		c.Members = strings.Split(members, ",")
	}
	return c, ok
}

// ClassOf returns the class of a resource type.
func ClassOf(typeName string) (Class, bool) {
	row, ok := exportsByType.Lookup(typeName)
	if !ok {
		return Class{}, false
	}
	return ClassNamed(row.Column(1))
}

// Exports yields the name of every class.
func Exports() iter.Seq[string] { return classes.Keys() }

// TypeNames yields every resource type that has a class.
func TypeNames() iter.Seq[string] { return exportsByType.Keys() }

// A Type is a resource type.
type Type struct {
	Name string
	// Schema describes the properties. It is nil for a type that the catalog lacks.
	Schema *schema.Type
	meta.Facts
	// Stamped means that default and ownership tags are written into its properties.
	Stamped bool
}

// Lookup returns the type called name. Of a type that the catalog lacks, it knows only the name.
func Lookup(name string) *Type {
	if t, ok := loaded.Load(name); ok {
		return t.(*Type)
	}
	t := &Type{Name: name}
	if entry := archive.Lookup(name); entry != nil {
		t.Schema = entry.Type
		if err := json.Unmarshal(entry.Meta, &t.Facts); err != nil {
			panic("embedded schema of " + name + ": " + err.Error())
		}
	}
	class, _ := ClassOf(name)
	t.Stamped = class.Taggable && t.TagProperty != ""
	for _, member := range slices.Concat(class.Members, strings.Fields(writableAttributes(name))) {
		if !strings.Contains(member, "*") {
			t.Attributes = append(t.Attributes, AttributeName(member))
		}
	}
	slices.Sort(t.Attributes)
	t.Attributes = slices.Compact(t.Attributes)
	stored, _ := loaded.LoadOrStore(name, t)
	return stored.(*Type)
}

// AttributeName returns the attribute that a member stands for.
func AttributeName(member string) string { return strings.ReplaceAll(member, "_", ".") }

// stackTypes deploy a template of their own, each of whose outputs is an attribute.
var stackTypes = []string{StackType, "AWS::Serverless::Application", "AWS::ServiceCatalog::CloudFormationProvisionedProduct"}

// HasAttribute reports whether Fn::GetAtt is known to take name.
func (t *Type) HasAttribute(name string) bool {
	if slices.Contains(stackTypes, t.Name) && strings.HasPrefix(name, "Outputs.") {
		return true
	}
	return slices.Contains(t.Attributes, name)
}

// writableAttributes are the properties that Fn::GetAtt returns although no schema marks them read-only.
func writableAttributes(typeName string) string {
	switch typeName {
	case "AWS::SNS::Topic":
		return "TopicName"
	case "AWS::SQS::Queue":
		return "QueueName"
	case "AWS::SSM::Parameter":
		return "Type Value"
	case "AWS::EC2::VPC":
		return "CidrBlock"
	case "AWS::EC2::Subnet":
		return "AvailabilityZone AvailabilityZoneId CidrBlock OutpostArn VpcId"
	case "AWS::EC2::SecurityGroup":
		return "VpcId"
	case "AWS::EC2::Instance":
		return "AvailabilityZone"
	case "AWS::Events::EventBus":
		return "Name Policy"
	case "AWS::ECS::Service", "AWS::StepFunctions::Activity", "AWS::Kinesis::Stream", "AWS::CodeArtifact::Repository":
		return "Name"
	}
	return ""
}

// Flags returns the flags of the field at path together with those of the fields around it.
func (t *Type) Flags(path value.Path) (flags schema.Flags) {
	at := t.Schema
	for _, step := range path {
		if at != nil && at.Kind == schema.Union {
			shape := value.Record(value.F(step.Key, value.Bool(true)))
			if step.Element {
				shape = value.List()
			}
			at = at.For(shape)
		}
		if step.Element {
			at = at.Element()
			continue
		}
		if f := at.Field(step.Key); f != nil {
			flags |= f.Flags &^ schema.Required
		}
		at = at.Child(step.Key)
	}
	return flags
}

// MayReplaceAt reports whether a change at path replaces the resource in some cases.
func (t *Type) MayReplaceAt(path value.Path) bool {
	pattern := path.Pattern()
	return slices.ContainsFunc(t.MayReplace, func(p string) bool { return value.Within(pattern, p) })
}

// Tags returns the tags in a resource's properties, whatever their shape.
func (t *Type) Tags(properties value.Value) map[string]string {
	list := properties.Get(cmp.Or(t.TagProperty, "Tags"))
	if t.TagShape == meta.TagItems {
		list = list.Get("Items")
	}
	tags := map[string]string{}
	for _, f := range list.Fields() {
		tags[f.Key] = f.Value.Text()
	}
	for _, tag := range list.Items() {
		tags[tag.Get("Key").Text()+tag.Get("TagKey").Text()] = tag.Get("Value").Text() + tag.Get("TagValue").Text()
	}
	return tags
}
