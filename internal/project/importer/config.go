package importer

import (
	"github.com/cantor-iac/cantor/internal/edit"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/project"
)

// Declare returns the file that holds a config's buildParams, with the parameters added.
// It is nil if the config is computed, so that there is no literal to add them to.
func Declare(config project.Config, parameters []Parameter) *edit.FileChange {
	parent := config.Value
	path := value.Keys("buildParams")
	if declared := config.Get("buildParams"); declared.Defined() {
		parent = declared
		path = nil
	}
	var editors edit.Editors
	var all edit.Patch
	for _, p := range parameters {
		if editors.ContainerAt(parent.Span()) == nil {
			return nil
		}
		patch, err := editors.Set(parent.Span(), path.Key(p.Name), value.Record(
			value.F("type", value.String(p.Secret.Kind().String())),
			value.F("required", value.Bool(false)),
			value.F("env", value.String(p.Variable)),
		))
		if err != nil {
			return nil
		}
		all = append(all, patch...)
	}
	return all.Files()[0]
}
