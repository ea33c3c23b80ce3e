package importer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/secret"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/lexicon/importing"
	"github.com/cantor-iac/cantor/internal/project"
)

// shownProblems bounds the warnings of one kind about one input.
const shownProblems = 10

// A trial is one attempt at the source for an input.
type trial struct {
	*importing.Source
	input Input
}

// A buildMode says how a trial is built.
type buildMode struct{ withSecrets, validate bool }

// check builds the source with its secrets. It also returns what validation refuses, with them or without.
func (t trial) check() (built *lexicon.Output, refused source.Diagnostics, err error) {
	built, err = t.build(buildMode{withSecrets: true, validate: true})
	if err != nil {
		refused.Add(err)
		built, err = t.build(buildMode{withSecrets: true})
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s cannot be written as source: %s", t.input.Name, t.redact(errorsIn(err)[0].Message))
	}
	if len(t.Parameters) > 0 {
		_, err := t.build(buildMode{validate: true})
		refused.Add(err)
	}
	return built, errorsIn(refused), nil
}

func errorsIn(err error) (problems source.Diagnostics) {
	problems.Add(err)
	return slices.DeleteFunc(problems, func(d *source.Diagnostic) bool { return d.Severity != source.Error })
}

func (t trial) build(mode buildMode) (*lexicon.Output, error) {
	o := project.Options{Lexicons: []lexicon.Lexicon{t.input.Importer}, NoValidate: !mode.validate}
	declared := value.Record()
	for _, p := range t.Parameters {
		declared.Object().Set(p.Name, value.Of(map[string]any{"type": p.Secret.Kind().String(), "required": false}))
		if mode.withSecrets {
			o.Params = append(o.Params, p.Name+"="+p.Secret.Text())
		}
	}
	b, err := project.BuildText(o, value.Record(value.F("buildParams", declared)), t.Text)
	if err != nil {
		return nil, err
	}
	if len(b.Outputs) == 0 {
		return nil, fmt.Errorf("%s holds nothing to import", t.input.Name)
	}
	return b.Outputs[0], nil
}

func (t trial) redact(message string) string {
	var known secret.Set
	for _, p := range t.Parameters {
		known.AddText(p.Secret.Text())
	}
	return known.Redact(message)
}

// culprit returns the key of the resource that a problem is about.
func (t trial) culprit(problem *source.Diagnostic) (key string, found bool) {
	// A problem may point at a shared constant, but its message begins with the resource's name.
	subject, _, _ := strings.Cut(problem.Message, ":")
	if key, found := t.ResourceNamed(subject); found {
		return key, true
	}
	return t.ResourceAt(int(problem.Span.Start))
}

// report adds a warning for each way in which the source falls short of the original.
func (t trial) report(excused []string, refused source.Diagnostics, differences []value.Path) {
	t.warnOfEach("marked "+lexicon.ValidateOption+": false, because the build would refuse it", excused)

	var refusals []string
	for _, problem := range refused {
		refusals = append(refusals, problem.Message)
	}
	t.warnOfEach("the source builds only with --no-validate", refusals)

	var places []string
	for _, path := range differences {
		places = append(places, strings.TrimSpace(path[0].Key+" "+path[1:].String()))
	}
	t.warnOfEach("the build differs from the original", places)
}

func (t trial) warnOfEach(heading string, lines []string) {
	if more := len(lines) - shownProblems; more > 0 {
		lines = append(lines[:shownProblems], fmt.Sprintf("and %d more", more))
	}
	for _, line := range lines {
		if warning := heading + ": " + t.redact(line); !slices.Contains(t.Warnings, warning) {
			t.Warnings = append(t.Warnings, warning)
		}
	}
}
