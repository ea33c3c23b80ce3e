package stack

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon/importing"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
	"github.com/cantor-iac/cantor/internal/support/phrase"
)

// Export returns the template that the environment's stack was deployed with, without the ownership tags.
// Where there is no stack, or types are named, it also holds the resources that are in no stack.
func Export(ctx context.Context, r *importing.Request) (none value.Value, err error) {
	b, err := bind(r.Context)
	if err != nil {
		return none, err
	}
	c, err := connect(ctx, b)
	if err != nil {
		return none, err
	}
	s, err := c.describeStack(ctx, b.stack)
	if err != nil {
		return none, unread(err)
	}
	var doc value.Value
	if s == nil {
		r.Warn("there is no CloudFormation stack called %s in %s", b.stack, c.config.Region)
	} else if doc, err = c.exportStack(ctx, r, s); err != nil {
		return none, err
	}
	if r.OwnedOnly || (s != nil && len(r.Types) == 0) {
		return doc, nil
	}
	whole := doc
	if !whole.Defined() {
		whole = value.Record()
	}
	added, err := c.addLoose(ctx, r, whole)
	if err != nil || added == 0 {
		return doc, err
	}
	r.Warn("%s in no stack yet: cantor apply --take-over imports them", phrase.Count(added, "resource"))
	return whole, nil
}

// exportStack returns the selected part of a stack's template, or undefined.
func (c *client) exportStack(ctx context.Context, r *importing.Request, s *types.Stack) (none value.Value, err error) {
	name := aws.ToString(s.StackName)
	doc, err := c.readTemplate(ctx, s)
	if err != nil {
		return none, unread(err)
	}
	owned := marksOf((&deployed{Stack: *s}).tags()).Managed
	var selected []string
	all := doc.Get("Resources").Fields()
	for _, f := range all {
		marked := dropMarkers(f.Value.Get("Properties"))
		typeName := f.Value.Get("Type").Str()
		passesOwned := !r.OwnedOnly || owned || marked
		if passesOwned && r.WantsType(typeName, shortType(typeName)) && r.WantsName(f.Key, name) {
			selected = append(selected, f.Key)
		}
	}
	if len(selected) == 0 {
		return none, nil
	}
	if left := narrow(doc, selected); left > 0 {
		r.Warn("%d of the resources of stack %s are left out; a stack is applied whole, so a plan will show them as deletions", left, name)
	}
	return doc, nil
}

// dropMarkers removes the ownership tags from the fields of v, and reports whether there were any.
func dropMarkers(v value.Value) (found bool) {
	isMarker := template.MarkerKeys.Has
	for _, f := range slices.Clone(v.Fields()) {
		rest := value.List(slices.DeleteFunc(slices.Clone(f.Value.Items()), func(tag value.Value) bool { return isMarker(tag.Get("Key").Str()) })...)
		if f.Value.Object() != nil {
			rest = value.Record(slices.DeleteFunc(slices.Clone(f.Value.Fields()), func(tag value.Field) bool { return isMarker(tag.Key) })...)
		}
		if !strings.HasSuffix(f.Key, "Tags") || !f.Value.Container() || value.Equal(rest, f.Value) {
			continue
		}
		if found = true; rest.Empty() {
			v.Object().Delete(f.Key)
		} else {
			v.Object().Set(f.Key, rest)
		}
	}
	return found
}

// narrow keeps the given resources and those that they need, and returns how many it removed.
func narrow(doc value.Value, keep []string) (removed int) {
	resources := doc.Get("Resources")
	for i := 0; i < len(keep); i++ {
		for _, ref := range template.ReferencesOf(resources.Get(keep[i])) {
			if resources.Get(ref.Name).Defined() && !slices.Contains(keep, ref.Name) {
				keep = append(keep, ref.Name)
			}
		}
	}
	gone := func(ref template.Reference) bool {
		return resources.Get(ref.Name).Defined() && !slices.Contains(keep, ref.Name)
	}
	for _, f := range slices.Clone(doc.Get("Outputs").Fields()) {
		if slices.ContainsFunc(template.References(f.Value), gone) {
			doc.Get("Outputs").Object().Delete(f.Key)
		}
	}
	for _, f := range slices.Clone(resources.Fields()) {
		if !slices.Contains(keep, f.Key) {
			resources.Object().Delete(f.Key)
			removed++
		}
	}
	return removed
}
