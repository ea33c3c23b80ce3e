package stack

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
