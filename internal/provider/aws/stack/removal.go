package stack

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/aws/catalog"
	"github.com/cantor-iac/cantor/internal/provider/aws/drift"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

// A fate is what becomes of a resource that CloudFormation lets go of.
type fate struct {
	retained, dataLoss bool
	blocked, note      string
}

// fateOf judges letting go of r under a DeletionPolicy or an UpdateReplacePolicy.
// A policy that cannot be resolved counts as Delete.
func fateOf(r *resource, policyName, policy string) fate {
	var f fate
	switch {
	case policy == "Retain" || policy == "RetainExceptOnCreate":
		return fate{retained: true, note: policyName + " is " + policy + ": the resource leaves the stack, and is kept"}
	case r.gone:
		return fate{note: "it was already deleted outside CloudFormation"}
	case policy == "Snapshot" && r.kind.TakesSnapshots():
		f.note = policyName + " is Snapshot: one is taken first"
	case r.kind.Name == catalog.StackType && r.nested == nil:
		f.blocked = "the nested stack could not be read, so what it holds is not known"
	default:
		f.dataLoss = r.kind.StoresData() || catalog.Lookup(r.declaration.Get("Type").Str()).StoresData()
	}
	if r.protected() {
		f.blocked = "protected by its tag " + template.ProtectTag
	}
	return f
}

// protected reports whether r carries the protect tag. The stack's tag counts for
// all its resources, and the deployed template speaks for one whose tags were not read.
func (r *resource) protected() bool {
	own := r.model
	if !r.tagsRead() {
		own = r.properties()
	}
	return r.kind.Tags(own)[template.ProtectTag] == "true" || r.stack.tags()[template.ProtectTag] == "true"
}

// tagsRead reports whether r's model speaks for its tags. Some types never return theirs.
func (r *resource) tagsRead() bool {
	return r.model.Defined() && r.kind.TagProperty != "" && !r.kind.Flags(value.Keys(r.kind.TagProperty)).Has(schema.WriteOnly)
}

// deletionPolicy is the deployed one: that of source goes with the declaration.
func (r *resource) deletionPolicy() string {
	return r.stack.scope.Resolve(r.declaration.Get("DeletionPolicy")).Str()
}

func (it *item) meet(f fate) {
	it.retained = f.retained
	it.DataLoss = f.dataLoss
	it.Blocked = f.blocked
	if f.note != "" {
		it.Notes = append(it.Notes, f.note)
	}
}

// planRemoval adds the deletion of r and of all that is nested in it. kept means that a stack around it is retained.
func (s *session) planRemoval(r *resource, names, paths string, kept bool) *item {
	it := s.add(s.newEntry(names+r.id, paths+r.id, r.kind.Name), r)
	it.Action = plan.Delete
	if kept {
		it.meet(fate{retained: true, note: "its stack is retained, so it is kept"})
	} else {
		it.meet(fateOf(r, "DeletionPolicy", r.deletionPolicy()))
	}
	if r.unread != nil && r.unread.reason != plan.UnsupportedKind && r.kind.TagProperty != "" && !it.retained {
		it.Notes = append(it.Notes, "it could not be read, so a "+template.ProtectTag+" tag that was added by hand would not be seen")
	}
	if r.nested != nil {
		for _, inner := range r.nested.resources {
			s.planRemoval(inner, it.Name+"/", it.Ref.Name+"/", it.retained)
		}
	}
	return it
}

// weighReplacement says what a replacement, or an update that may be one, would cost.
func (l *level) weighReplacement(it *item, kind *catalog.Type) {
	// No schema speaks for a custom resource or for what a macro rewrites, and source may know better than one.
	anyChangeMay := kind.Schema == nil || it.isMacroMade() || kind.Name == "AWS::CloudFormation::CustomResource"
	possible := slices.IndexFunc(it.Fields, func(f plan.Field) bool {
		return f.Kind.Updates() && f.Cause == plan.CauseSource && (anyChangeMay || drift.MayReplace(kind, f))
	})
	isAllowed := it.member.Advice("mayReplace").True()
	if it.Action != plan.Replace && possible < 0 {
		if isAllowed {
			it.mayReplace = true
			it.Notes = append(it.Notes, "its metadata lets an apply replace it")
		}
		return
	}
	it.mayReplace = true
	f := fateOf(it.live, "UpdateReplacePolicy", it.replacePolicy())
	if it.Action != plan.Replace {
		// The change set says whether it is one, and protection is enforced there.
		f.note = fmt.Sprintf("changing %s may replace it", it.Fields[possible].Path)
		f.blocked = ""
		// Where no schema speaks, it would take the flag for every change. The change set asks for it if need be.
		f.dataLoss = f.dataLoss && !anyChangeMay
	}
	it.meet(f)
	if it.DataLoss && it.member.Envelope.Get("DeletionPolicy").Str() == "Retain" {
		it.Notes = append(it.Notes, "DeletionPolicy Retain does not cover a replacement; UpdateReplacePolicy does")
	}
}

// weighReferences says that a resource may be replaced if one is that it cannot switch from in place.
func (l *level) weighReferences(it *item, kind *catalog.Type) {
	for _, f := range it.member.Body.Fields() {
		for _, ref := range template.References(f.Value) {
			other := l.members[ref.Name]
			isInDoubt := other != nil && other.mayReplace && other.Action != plan.Replace
			if !isInDoubt || it.mayReplace {
				continue
			}
			edit := plan.Field{Path: value.Keys(f.Key), Declared: f.Value}
			if kind.Schema == nil || drift.Replaces(kind, edit) || drift.MayReplace(kind, edit) {
				it.mayReplace = true
				it.Notes = append(it.Notes, fmt.Sprintf("if %s is replaced, it may be too, because of %s", other.Name, f.Key))
			}
		}
	}
}

func (it *item) replacePolicy() string {
	if it.member == nil {
		return ""
	}
	return it.level.scope.Resolve(it.member.Envelope.Get("UpdateReplacePolicy")).Str()
}

// pointOutRename notes on a removal, and on the creation most like it, that they are probably one resource.
func (l *level) pointOutRename(removed *item) {
	was := removed.live.properties()
	var best *item
	bestShare := 0.5
	for _, it := range l.items {
		if it.level == l && it.live == nil && it.Action == plan.Create && it.Type == removed.Type {
			share := likeness(it.properties, was)
			firstGoodEnough := best == nil && share == bestShare
			if share > bestShare || firstGoodEnough {
				best = it
				bestShare = share
			}
		}
	}
	if best != nil {
		advice := fmt.Sprintf("give %s the option { LogicalId: %q }", best.Name, removed.live.id)
		if call := best.member.Call; call != nil {
			advice = fmt.Sprintf("write withOptions(%s, { LogicalId: %q })", memberExpression(call.Outermost().Instance, best.Name), removed.live.id)
		}
		removed.Notes = append(removed.Notes, fmt.Sprintf("probably renamed to %s, which CloudFormation takes for a new resource; to keep this one, %s", best.Name, advice))
		best.Notes = append(best.Notes, "probably a rename of "+removed.Name+", which is deleted")
	}
}

// memberExpression turns the entity apiRole of the composite api into api.role.
func memberExpression(instance, entityName string) string {
	member, ok := strings.CutPrefix(entityName, instance)
	if !ok || member == "" {
		return entityName
	}
	return instance + "." + strings.ToLower(member[:1]) + member[1:]
}

// likeness is the share of top-level properties that a and b have in common.
func likeness(a, b value.Value) float64 {
	a = template.Plain(a)
	b = template.Plain(b)
	total := max(len(a.Fields()), len(b.Fields()))
	if total == 0 {
		return 1
	}
	shared := 0
	for _, f := range a.Fields() {
		if other := b.Get(f.Key); other.Defined() && drift.SameAsDeployed(f.Value, other) {
			shared++
		}
	}
	return float64(shared) / float64(total)
}

// planDestroy adds the deletion of everything in the stack.
func (s *session) planDestroy() {
	if s.live == nil {
		return
	}
	for _, r := range s.live.resources {
		s.planRemoval(r, "", "", false)
	}
	if len(s.items) == 0 {
		it := s.add(s.stackEntry(), nil)
		it.Exists = true
		it.Action = plan.Delete
	}
	declared := map[string]*template.Member{}
	for _, r := range s.Output.Resources {
		m := r.Info.(*template.Member)
		declared[m.Path] = m
	}
	// A stack that merely has our environment's name may be anybody's.
	leftover := len(s.live.resources) == 0 && s.live.StackStatus != types.StackStatusCreateComplete
	recognised := leftover || marksOf(s.live.tags()).Managed
	for _, it := range s.items {
		if m := declared[it.Ref.Name]; m != nil {
			it.Name = m.Name
			it.Declared = true
			it.member = m
			recognised = recognised || m.Type == it.Type
		}
		if it.live != nil && it.marked(nil) {
			recognised = true
		}
	}
	if !recognised && s.refusal == "" {
		s.refusal = fmt.Sprintf("stack %s carries no marker and holds nothing that source declares, so it is not provably ours", s.binding.stack)
		for _, it := range s.items {
			it.Action = plan.Adopt
			it.DataLoss = false
		}
	}
}
