package stack

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

func marksOf(tags map[string]string) plan.Marks {
	return template.MarkerKeys.Read(func(key string) string { return tags[key] })
}

// otherOwner names the project or environment that the stack is marked for, unless it is ours.
func otherOwner(us plan.Owner, tags map[string]string) string {
	switch m := marksOf(tags); {
	case m.Env != "" && m.Env != us.Env:
		return fmt.Sprintf("environment %q", m.Env)
	case m.Stack != "" && m.Stack != us.Stack:
		return fmt.Sprintf("project %q", m.Stack)
	}
	return ""
}

// refusalOf says why no change may be made to a stack, or "".
func (s *session) refusalOf(d *deployed) string {
	name := s.binding.stack
	switch {
	case d == nil:
		return ""
	case otherOwner(s.Owner, d.tags()) != "":
		return fmt.Sprintf("stack %s belongs to %s; %s", name, otherOwner(s.Owner, d.tags()), s.adviseOnName())
	case s.Destroy && aws.ToBool(d.EnableTerminationProtection):
		return fmt.Sprintf("stack %s has termination protection; turn it off first", name)
	case s.Destroy && d.tags()[template.ProtectTag] == "true":
		return fmt.Sprintf("stack %s is protected by its tag %s", name, template.ProtectTag)
	case s.Destroy && !busy(d.StackStatus):
		// A failed stack takes no update, but can still be deleted.
		return ""
	}
	if advice := advise(d.StackStatus, name, s.Env); advice != "" {
		return fmt.Sprintf("stack %s is %s: %s", name, d.StackStatus, advice)
	}
	return ""
}

// adviseOnName says where the stack's name comes from, and so where to give it another.
func (s *session) adviseOnName() string {
	switch {
	case s.Unit != "":
		return fmt.Sprintf("give the entry %s of stacks another: profiles: { %s: { stack: \"%s-%s\" } }", s.Unit, s.Env, s.binding.stack, s.Env)
	case slices.ContainsFunc(s.Overrides, func(f value.Field) bool { return f.Key == "stack" }):
		return fmt.Sprintf("give the step a stack for each environment: stack: `%s-${env()}`, which awsApply calls stackName", s.binding.stack)
	}
	return fmt.Sprintf("bind this one to another with aws.profiles.%s.stack", s.Env)
}

// settleOwnership says whose each resource is, and passes the stack's refusal on to its entries.
func (s *session) settleOwnership() {
	stackTags := s.live.tags()
	foreign := otherOwner(s.Owner, stackTags) != ""
	if foreign && !s.Destroy {
		// What another project deployed is not ours to list as leaving.
		s.items = slices.DeleteFunc(s.items, func(it *item) bool { return !it.Declared })
	}
	for _, it := range s.items {
		inStack := it.live != nil || it.Exists
		switch {
		case foreign:
			it.Ownership = plan.Foreign
			if it.Action == plan.Delete {
				it.Action = plan.Adopt
				it.DataLoss = false
			}
		case inStack && it.Action != plan.Adopt && !it.isAdopted:
			// To be in the stack is the proof.
			it.Ownership = plan.Owned
		}
		if s.refusal != "" {
			it.Blocked = s.refusal
		}
		if !s.OwnedOnly || it.live == nil {
			continue
		}
		if foreign || !it.marked(stackTags) {
			it.Unread(plan.Filtered, "it does not carry this project's marker, and --owned leaves it out")
			it.DataLoss = false
		}
	}
}

// marked reports whether the live resource carries the managed-by marker. One
// that has no tags of cantor's, or was not read, is marked if its stack is.
func (it *item) marked(stackTags map[string]string) bool {
	r := it.live
	stamped := marksOf(r.kind.Tags(r.declaration.Get("Properties"))).Managed
	carriesMarkers := stamped || r.kind.Stamped
	if carriesMarkers && r.tagsRead() {
		untagged := !stamped && !r.model.Get(r.kind.TagProperty).Defined()
		inherits := untagged && marksOf(stackTags).Managed
		return inherits || marksOf(r.kind.Tags(r.model)).Managed
	}
	return stamped || marksOf(stackTags).Managed
}

// stackTags returns the stack's own tags with our markers, and whether it has those already.
func (s *session) stackTags() (list []types.Tag, current bool) {
	tags := s.live.tags()
	before := maps.Clone(tags)
	for _, marker := range template.MarkerKeys.For(s.Owner, nil) {
		tags[marker.Key] = marker.Value.Str()
	}
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		// AWS sets the aws: tags itself, and refuses a request that names one.
		if !strings.HasPrefix(key, "aws:") {
			list = append(list, types.Tag{Key: &key, Value: aws.String(tags[key])})
		}
	}
	return list, maps.Equal(tags, before)
}
