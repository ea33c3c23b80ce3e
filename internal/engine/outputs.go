package engine

import (
	"context"
	"maps"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/secret"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/project"
)

// Outputs returns the outputs of the deployed templates, secrets included.
// One whose name several targets use goes by stack.name, or lexicon.name.
func (s *Session) Outputs() value.Value {
	uses := map[string]int{}
	for _, t := range s.targets() {
		for name := range t.outputs() {
			uses[name]++
		}
	}
	all := map[string]any{}
	for _, t := range s.targets() {
		for name, text := range t.outputs() {
			switch {
			case uses[name] > 1 && t.unit != "":
				name = t.unit + "." + name
			case uses[name] > 1:
				name = t.Lexicon + "." + name
			}
			all[name] = text
		}
	}
	return value.Of(all)
}

// publicOutputs returns the outputs as they may be shown.
func (s *Session) publicOutputs() map[string]string {
	public := map[string]string{}
	for _, f := range s.Outputs().Fields() {
		public[f.Key] = f.Value.Str()
		if s.isSecretOutput(f.Key, f.Value.Str()) {
			public[f.Key] = source.Masked
		}
	}
	return public
}

func (s *Session) isSecretOutput(name, text string) bool {
	return secret.Likely(name, text) || s.engine.Redact(text) != text
}

// Output returns the outputs that are deployed, with (secret) for each secret. Given a name, it returns that one alone.
func (e *Engine) Output(ctx context.Context, r Request, name string) (map[string]string, error) {
	r.Purpose = ToInspect
	r.WithoutSecrets = true
	r.templatesOnly = true
	s, err := e.Plan(ctx, r)
	if err != nil {
		return nil, err
	}
	if err := s.Reachable(); err != nil {
		return nil, err
	}
	outputs := s.publicOutputs()
	if name == "" {
		return outputs, nil
	}
	if text, found := outputs[name]; found {
		return map[string]string{name: text}, nil
	}
	var namesakes []string
	for _, t := range s.targets() {
		for own := range t.outputs() {
			qualified := project.OutputKey{Unit: t.unit, Name: own}.String()
			if text, isUnique := outputs[own]; qualified == name && isUnique {
				return map[string]string{name: text}, nil
			}
			if own == name {
				namesakes = append(namesakes, qualified)
			}
		}
	}
	if len(namesakes) > 0 {
		slices.Sort(namesakes)
		return nil, lexicon.Final(source.Errorf(source.Span{}, "several stacks have an output %s", name).WithHint("name one, such as " + namesakes[0]))
	}
	return nil, lexicon.Final(source.Errorf(source.Span{}, "no output %s is deployed", name).WithHint(source.DidYouMean(name, maps.Keys(outputs))))
}
