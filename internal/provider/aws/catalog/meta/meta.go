// Package meta defines the facts that are stored beside each CloudFormation
// schema. It stands apart so that the generator builds without its own output.
package meta

// TagShape is how a type writes its tags.
type TagShape string

// The shapes of tags.
const (
	TagList       TagShape = "list"       // [{Key, Value}]
	TagMap        TagShape = "map"        // {key: value}
	TagPropagated TagShape = "propagated" // [{Key, Value, PropagateAtLaunch}]
	TagPrefixed   TagShape = "prefixed"   // [{TagKey, TagValue}]
	TagItems      TagShape = "items"      // {Items: [{Key, Value}]}
)

// Facts are what a type's schema says beyond the shape of its properties.
// Paths are keys joined by dots, with * for an element.
type Facts struct {
	// Identifier lists the properties that make up the Cloud Control identifier, in order.
	Identifier []string `json:"identifier,omitempty"`
	// Readable says that the type has a read handler.
	Readable    bool     `json:"readable,omitempty"`
	TagProperty string   `json:"tagProperty,omitempty"`
	TagShape    TagShape `json:"tagShape,omitempty"`
	// Attributes are the names that Fn::GetAtt takes.
	Attributes []string `json:"attributes,omitempty"`
	// MayReplace lists the paths whose change replaces the resource in some cases.
	MayReplace []string `json:"mayReplace,omitempty"`
	// Transforms maps a path to the JSONata expression for what the service makes of its value.
	Transforms map[string]string `json:"transforms,omitempty"`
}
