package template

import (
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
)

// A Stack is a template as source declares it. The outermost is the Info of the lexicon's output.
type Stack struct {
	Document value.Value
	// Written is the template to send, if Document has its loops unrolled.
	Written value.Value
	Members map[string]*Member // by logical ID
	File    string             // of a nested stack that source builds
	// Artifacts are all that must be uploaded first. Only the outermost stack has them.
	Artifacts []*Artifact
}

// An Artifact is local content that a template expects in the template bucket.
type Artifact struct {
	Name    string // its path, as it is shown
	Key     string
	Content func() ([]byte, error)
}

// A Member is a declared resource. It is the Info of its resource.
type Member struct {
	*lexicon.Resource
	ID     string
	Path   string // the ID, after those of the stacks around it
	Custom bool   // source vouches for its type
	Nested *Stack // the stack that it creates, if source builds that too
	// Unpacked says why local content that it names cannot be uploaded.
	Unpacked string
	// Local holds the places of the paths that were left for another tool to package.
	Local []value.Path
	// Deploys is the local template that it names, if that is not Nested.
	Deploys value.Value
}

// Advice returns what the resource's Metadata tells cantor under a key.
func (m *Member) Advice(key string) value.Value { return m.Envelope.Get("Metadata", "cantor", key) }

// BasePath is the parameter that holds the address of the nested stacks' templates.
const BasePath = "TemplateBasePath"

// MarkerKeys are the ownership tags.
var MarkerKeys = plan.MarkerKeys{ManagedBy: "chant:managed-by", Stack: "chant:stack", Env: "chant:env"}

// ProtectTag, set to "true" on a live resource or stack, blocks its deletion.
const ProtectTag = "chant:protect"

// ResourceAttributes are the keys that a resource may have beside Type and Properties.
func ResourceAttributes() []string {
	return []string{
		"DependsOn", "Condition", "DeletionPolicy", "UpdateReplacePolicy", "UpdatePolicy", "CreationPolicy",
		"Metadata", "Version", "Connectors",
	}
}
