package deploy

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
	"github.com/cantor-iac/cantor/internal/provider/azure/catalog"
)

// A Symbol is the name under which a template lists a resource, as that resource's Info.
type Symbol string

func isNestedDeployment(resourceType string) bool {
	return strings.EqualFold(resourceType, "Microsoft.Resources/deployments")
}

// checkTemplate refuses what cannot be evaluated, whether or not it would be reached.
func (s *session) checkTemplate() error {
	if s.Destroy {
		return nil
	}
	var found source.Diagnostics
	var check func(v value.Value)
	check = func(v value.Value) {
		if armexpr.Is(v.Str()) {
			e, err := armexpr.Parse(v.Str())
			if err == nil {
				err = armexpr.Check(e)
			}
			if err != nil {
				found.Errorf(v.Span(), "%v", err)
			}
		}
		for _, item := range v.Items() {
			check(item)
		}
		for _, f := range v.Fields() {
			if strings.EqualFold(f.Key, "copy") && armexpr.Get(value.List(append(f.Value.Items(), f.Value)...).Items()[0], "count").Defined() {
				found.Errorf(f.Span(), "copy loops are not supported").WithHint("write each element out, or generate them in TypeScript")
			} else if f.Key != "metadata" || !armexpr.Get(v, "type").Defined() {
				check(f.Value)
			}
		}
	}
	check(armexpr.Get(s.Output.Document, "variables"))
	check(armexpr.Get(s.Output.Document, "outputs"))
	for _, r := range s.Output.Resources {
		if check(r.Envelope); !isNestedDeployment(r.Type) {
			check(r.Body)
		}
	}
	return found.Err()
}

func (s *session) newResource(declared *lexicon.Resource) *resource {
	name := declared.Body.Get("name").Str()
	return &resource{
		Resource: declared,
		address:  address{kind: catalog.Find(declared.Type)},
		entry: &plan.Entry{
			Name: declared.Name, Lexicon: lexiconName, Type: declared.Type, Declared: true,
			ID: declared.Type + "/" + name, Ref: plan.Ref{Kind: declared.Type, Name: name},
		},
	}
}

// static evaluates what must be known before anything is read or written.
func (s *session) static(ctx context.Context, what string, v value.Value) (value.Value, error) {
	if v.Kind() != value.KindString {
		return v, nil
	}
	result, err := s.dryScope(ctx, func(string) error { return nil }).Evaluate(v.Str())
	switch {
	case result.Runtime, result.Secret && what != "condition":
		// A name or a scope is shown in every report; a condition shows only whether it holds.
		return v, fmt.Errorf("%s cannot depend on a secret or on a live resource", what)
	case err != nil:
		return v, fmt.Errorf("%s: %w", what, err)
	}
	return result.Value, nil
}

// identify works out r's ID and API version.
func (s *session) identify(ctx context.Context, r *resource) error {
	name, nameErr := s.static(ctx, "name", r.Body.Get("name"))
	version, versionErr := s.static(ctx, "apiVersion", r.Envelope.Get("apiVersion"))
	attached, scopeErr := s.static(ctx, "scope", r.Envelope.Get("scope"))
	if err := errors.Join(nameErr, versionErr, scopeErr); err != nil {
		return err
	}
	scope := s.scopeID
	if text := attached.Str(); strings.HasPrefix(text, "/") {
		scope = strings.TrimSuffix(text, "/")
	} else if text != "" {
		scope += "/providers/" + text
	}
	id, err := armexpr.ResourceID(scope, r.Type, strings.Split(name.Text(), "/"))
	if err == nil {
		err = checkID(id)
	}
	if err != nil {
		return fmt.Errorf("name: %w", err)
	}
	r.id = id
	r.version = version.Str()
	r.entry.ID = id
	r.entry.Ref.Name = name.Text()
	return nil
}

// declare makes the session's resources, with their IDs and their order.
func (s *session) declare(ctx context.Context) error {
	var found source.Diagnostics
	for _, declared := range s.Output.Resources {
		r := s.newResource(declared)
		condition, err := s.static(ctx, "condition", r.Envelope.Get("condition"))
		if err == nil && condition.Defined() && condition.Kind() != value.KindBool {
			err = errors.New("condition must be a boolean")
		}
		if err == nil && condition.Defined() && !condition.True() {
			continue
		}
		if err == nil {
			err = s.identify(ctx, r)
		}
		switch other := s.byID[fold(r.id)]; {
		case errors.Is(err, armexpr.ErrUnknown):
			r.entry.Unread(plan.NoBinding, err.Error())
		case err != nil:
			found.Add(errorAt(declared, r.Body.Get("name"), err))
		case other != nil:
			found.Errorf(r.Span, "%s and %s are both %s", other.Name, r.Name, r.entry.Ref)
		case isNestedDeployment(r.Type):
			r.entry.Unread(plan.UnsupportedKind, "nested deployments are not supported: declare their resources directly")
		case r.Envelope.Get("existing").True():
			r.entry.Unread(plan.Filtered, "the template only refers to it")
		}
		if s.resources = append(s.resources, r); r.id != "" {
			s.byID[fold(r.id)] = r
		}
	}
	if s.Destroy { // which works from the live markers, whatever is wrong with the template
		return nil
	}
	if err := found.Err(); err != nil {
		return err
	}
	return s.order(ctx)
}

// find returns the declared resources that dependsOn or reference can mean by target.
func (s *session) find(target string) (found []*resource) {
	if isID(target) {
		if r := s.byID[fold(target)]; r != nil {
			return []*resource{r}
		}
		return nil
	}
	for _, r := range s.resources {
		name := r.entry.Ref.Name
		switch {
		case r.Info == Symbol(target):
			return []*resource{r}
		case strings.EqualFold(target, name), strings.EqualFold(target, r.Type+"/"+name), strings.HasSuffix(fold(r.id), "/providers/"+fold(target)):
			found = append(found, r)
		}
	}
	if len(found) == 0 { // a child may go by its last name alone
		for _, r := range s.resources {
			if strings.EqualFold(target, lastSegment(r.id)) {
				found = append(found, r)
			}
		}
	}
	return found
}
