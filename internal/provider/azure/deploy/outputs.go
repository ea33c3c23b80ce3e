package deploy

import (
	"context"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
)

// Outputs implements [lexicon.Session]. Before an apply they are what the template gives with what is live, if any of it is.
func (s *session) Outputs() map[string]string {
	isDeployed := len(s.resources) == 0 || slices.ContainsFunc(s.resources, func(r *resource) bool { return r.live.Defined() })
	if !isDeployed && !s.applying {
		return nil
	}
	return s.outputs
}

// Forecast returns the outputs that the apply will leave as they are.
func (s *session) Forecast() map[string]string { return s.forecast }

// evaluateOutputs leaves out what cannot be had: whatever it refers to has its own entry.
func (s *session) evaluateOutputs(ctx context.Context) {
	s.outputs = map[string]string{}
	s.forecast = map[string]string{}
	for _, f := range s.root.outputs().Fields() {
		condition, err := s.root.scope.Evaluate(s.liveHost(ctx), armexpr.Get(s.root.document, "outputs", f.Key, "condition"))
		if err != nil || condition.Value.Data == false {
			continue
		}
		mayChange := false
		result, _ := armexpr.Complete(s.dryHost(ctx, func(r *resource, _ bool) { mayChange = mayChange || r.entry.Changes(false) }), f.Value.Get("value"))
		if !result.Secret { // which is not worth reading
			result, err = armexpr.Complete(s.liveHost(ctx), f.Value.Get("value"))
		}
		switch v := result.Value; {
		case result.Secret || s.Secrets.Within(v):
			s.outputs[f.Key] = source.Masked
			continue
		case err != nil:
			continue
		case v.Container():
			s.outputs[f.Key] = v.JSON()
		default:
			s.outputs[f.Key] = v.Text()
		}
		if !mayChange {
			s.forecast[f.Key] = s.outputs[f.Key]
		}
	}
}
