package template

import (
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/value"
)

// A Stack is a template as source declares it. The outermost is the Info of the lexicon's output.
type Stack struct {
	Document value.Value
	Members  map[string]*Member // by logical ID
	File     string             // of a nested stack
}

// A Member is a declared resource. It is the Info of its resource.
type Member struct {
	*lexicon.Resource
	ID     string
	Path   string // the ID, after those of the stacks around it
	Custom bool   // source vouches for its type
	Nested *Stack // the stack that it creates, if source builds that too
}

// BasePath is the parameter that holds the address of the nested stacks' templates.
const BasePath = "TemplateBasePath"

// The markers of ownership and of protection, as tags.
const (
	ManagedByTag = "chant:managed-by"
	ManagedBy    = "chant"
	StackTag     = "chant:stack"
	EnvTag       = "chant:env"
	ProtectTag   = "chant:protect"
)

// ResourceAttributes are the keys that a resource may have beside Type and Properties.
func ResourceAttributes() []string {
	return []string{"DependsOn", "Condition", "DeletionPolicy", "UpdateReplacePolicy", "UpdatePolicy", "CreationPolicy", "Metadata", "Version", "Connectors"}
}
