package helm

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"

	"github.com/cantor-iac/cantor/internal/input/helm/trace"
	"github.com/cantor-iac/cantor/internal/lang/source"
)

// lineOf returns where a file first has some text, or else its beginning.
func lineOf(file *source.File, text string) source.Span {
	at := strings.Index(file.Text, text)
	if at < 0 {
		return file.Span(0, 0)
	}
	return file.Span(at, at+len(text))
}

// placeLoadError gives an error of Helm's loader, which names a file at most, a place in that file.
func placeLoadError(err error, files []*archive.BufferedFile, where location) error {
	name := "Chart.yaml"
	message := err.Error()
	if rest, ok := strings.CutPrefix(message, "cannot load "); ok {
		name, message, _ = strings.Cut(rest, ": ")
	}
	for _, f := range files {
		if f.Name != name {
			continue
		}
		file := where.file(name, f.Data)
		if _, err := parseValues(file); err != nil {
			return err
		}
		at := file.Span(0, 0)
		if field := regexp.MustCompile(`(?i)metadata\.(\w+)`).FindStringSubmatch(message); field != nil {
			at = lineOf(file, field[1]+":")
		}
		return source.Errorf(at, "%s", strings.TrimPrefix(message, "validation: "))
	}
	return fmt.Errorf("%s is no chart: it has no %s", where.shown, name)
}

// placeEngineError makes a diagnostic of an error of Helm's engine, whose text names
// the templates that led to it as name:line or name:line:column, the innermost last.
func placeEngineError(err error, templates []trace.Template) error {
	files := map[string]*source.File{}
	for _, t := range templates {
		files[t.Name] = t.File
	}
	var places []source.Span
	message := err.Error()
	for _, found := range regexp.MustCompile(`(?m)(?:^|\(|: )([^():\n]+):(\d+)(?::(\d+))?(\): )?`).FindAllStringSubmatch(err.Error(), -1) {
		file := files[found[1]]
		if file == nil {
			continue
		}
		line, _ := strconv.Atoi(found[2])
		column, _ := strconv.Atoi(found[3]) // 0 if there is none
		at := min(file.LineStart(line)+column, len(file.Text))
		places = append(places, file.Span(at, at))
		_, message, _ = strings.Cut(err.Error(), found[0])
	}
	if len(places) == 0 {
		return err
	}
	message = regexp.MustCompile(`executing "[^"]*" at `).ReplaceAllString(strings.TrimLeft(message, ":"), "")
	problem := source.Errorf(places[len(places)-1], "%s", strings.Join(strings.Fields(message), " "))
	if len(places) > 1 {
		problem.WithNote(places[0], "used here")
	}
	return problem
}

// placeInTemplate moves problems from the text that a template made to the template.
func (r *release) placeInTemplate(err error, d document) error {
	var problems source.Diagnostics
	problems.Add(err)
	for _, problem := range problems {
		problem.Notes = nil
		if problem.Span.File != d.File {
			continue
		}
		start := int(problem.Span.Start)
		line, _, _ := strings.Cut(d.Text[start:], "\n")
		problem.Span = r.find(d, d.Span(start, start+len(line))).At.Or(d.template.File.Span(0, 0))
		problem.Message = "in what this template gives: " + problem.Message
	}
	return problems
}

// refusal returns the error of a run that passed a limit, or nil for any other.
func refusal(err error) error {
	if limit, ok := errors.AsType[*trace.LimitError](err); ok {
		return source.Errorf(limit.Span, "%s", limit.Message)
	}
	return nil
}
