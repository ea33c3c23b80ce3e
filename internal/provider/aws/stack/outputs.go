package stack

import (
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/aws/catalog"
	"github.com/cantor-iac/cantor/internal/provider/aws/drift"
)

// outputs returns what the stack reports. Emulators report none after a change
// set, so then they are worked out from the deployed template, as far as they are known.
func (d *deployed) outputs() map[string]string {
	outputs := outputsOf(d.Stack)
	if len(outputs) > 0 || busy(d.StackStatus) {
		return outputs
	}
	for _, f := range d.doc.Get("Outputs").Fields() {
		if active, known := isActive(d.scope, f.Value); active && known {
			if text := d.scope.Resolve(f.Value.Get("Value")).Text(); text != "" {
				outputs[f.Key] = text
			}
		}
	}
	return outputs
}

// planOutputs adds an entry for the stack itself when its outputs change.
func (s *session) planOutputs() {
	if !s.live.created() || len(s.source.Members) == 0 {
		return
	}
	outputs := func(doc value.Value) value.Value {
		if all := doc.Get("Outputs"); all.Defined() {
			return value.Record(value.F("Outputs", all))
		}
		return value.Record()
	}
	edits := drift.Edits(catalog.Lookup(""), outputs(s.source.Document), outputs(s.live.doc), nil)
	// Beside other changes they go without saying.
	if len(edits) > 0 && !slices.ContainsFunc(s.items, func(it *item) bool { return it.Changes(false) }) {
		it := s.add(s.stackEntry(), nil)
		it.Exists = true
		it.Action = plan.Update
		it.Fields = edits
	}
}

func outputsOf(s types.Stack) map[string]string {
	outputs := map[string]string{}
	for _, output := range s.Outputs {
		outputs[aws.ToString(output.OutputKey)] = aws.ToString(output.OutputValue)
	}
	return outputs
}
