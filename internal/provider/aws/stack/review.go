package stack

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/aws/catalog"
	"github.com/cantor-iac/cantor/internal/provider/aws/drift"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

// CloudFormation works out by itself what a deployment does, and knows of removals, replacements
// and drift that the plan may not. So a change set is held against the plan, and then against
// the user's consent, before it is executed.

// eachChange calls visit for every resource of a change set.
func (r *run) eachChange(ctx context.Context, id string, visit func(*types.ResourceChange) error) error {
	return eachPage(func(token *string) (*string, error) {
		out, err := r.describeChangeSet(ctx, id, token)
		if err != nil {
			return nil, err
		}
		for _, change := range out.Changes {
			if change.ResourceChange == nil {
				continue
			}
			if err := visit(change.ResourceChange); err != nil {
				return nil, err
			}
		}
		return out.NextToken, nil
	})
}

// review notes what refuses a change set, or one nested in it. l may be nil.
func (r *run) review(ctx context.Context, id string, l *level, paths string) error {
	return r.eachChange(ctx, id, func(change *types.ResourceChange) error {
		it := r.reviewChange(change, l, paths)
		if nested := aws.ToString(change.ChangeSetId); nested != "" && nested != id {
			return r.review(ctx, nested, it.nested, it.Ref.Name+"/")
		}
		return nil
	})
}

func (r *run) reviewChange(change *types.ResourceChange, l *level, paths string) *item {
	id := aws.ToString(change.LogicalResourceId)
	it := r.item(paths + id)
	if it == nil {
		it = &item{Entry: r.newEntry(paths+id, paths+id, aws.ToString(change.ResourceType))}
		// The plan has said of what a macro made that it may go.
		it.mayReplace = l != nil && l.regenerates
		it.isGenerated = it.mayReplace
	}
	live := it.live
	if live == nil && l != nil {
		live = l.deployed.resource(id)
	}
	if live == nil {
		live = &resource{stack: &deployed{scope: &template.Scope{}}, kind: catalog.Lookup(it.Type)}
	}
	// Where CloudFormation names the policy that it will follow, its word counts.
	policy := func(declared string) string {
		return cmp.Or(strings.TrimPrefix(string(change.PolicyAction), "ReplaceAnd"), declared)
	}
	removes := change.Action == types.ChangeActionRemove
	replaces := change.Action == types.ChangeActionModify && live.kind.Name != catalog.StackType && r.replaces(change, paths)
	switch {
	case removes && it.Action != plan.Delete && !it.isGenerated:
		r.check(it, plan.Delete, fateOf(live, "DeletionPolicy", policy(live.deletionPolicy())))
		r.unplanned(it, "remove it from the stack", "")
	case removes && it.retained && policy("Retain") != "Retain":
		r.unplanned(it, "delete it, and not retain it", "")
	case removes && !it.retained:
		r.check(it, plan.Delete, fateOf(live, "DeletionPolicy", policy(live.deletionPolicy())))
	case replaces && it.Action != plan.Replace && !it.mayReplace:
		r.check(it, plan.Replace, fateOf(live, "UpdateReplacePolicy", policy(it.replacePolicy())))
		r.unplanned(it, "replace it"+causesOf(change), `to allow that, give it the option Metadata: { cantor: { mayReplace: true } }`)
	case replaces:
		r.check(it, plan.Replace, fateOf(live, "UpdateReplacePolicy", policy(it.replacePolicy())))
	}
	if _, isRefused := r.refused[it]; !isRefused && r.revertsDrift() && live.kind.Name != catalog.StackType {
		if revert := r.unplannedRevert(it, change); revert != "" {
			r.unplanned(it, revert, "a revert of drift covers the whole stack, so undo the other drift by hand, or take it into source with reconcile")
		}
	}
	modified := false
	switch change.Action {
	case types.ChangeActionAdd:
		modified = it.conditional
	case types.ChangeActionModify:
		// A new NoEcho value is a change that no plan can see.
		mayTakeNewSecret := r.arguments.hidden && slices.ContainsFunc(it.Fields, isUnreadSecret)
		modified = replaces || mayTakeNewSecret || slices.ContainsFunc(change.Details, causedByParameter)
	}
	r.modified[it.Ref.Name] = modified
	return it
}

func (r *run) unplanned(it *item, deed, advice string) {
	detail := strings.TrimSuffix("the change set would "+deed+", which the plan did not show; "+advice, "; ")
	if outcome, lacksConsent := r.refused[it]; lacksConsent {
		outcome.Detail = detail + "; and " + outcome.Detail
		r.refused[it] = outcome
		return
	}
	r.refused[it] = plan.Outcome{Ref: it.Ref, Status: plan.Failed, Detail: detail, Refused: true}
}

func recreates(d types.ResourceChangeDetail) bool {
	return d.Target != nil && d.Target.RequiresRecreation != types.RequiresRecreationNever && d.Target.RequiresRecreation != ""
}

// replaces reports whether a change may replace its resource. CloudFormation says so of all that refers to a
// modified resource, in case the reference changes. It does not, unless that resource is replaced or the plan says so.
func (r *run) replaces(change *types.ResourceChange, paths string) bool {
	if change.Replacement != types.ReplacementConditional {
		return change.Replacement == types.ReplacementTrue
	}
	isIdle := func(d types.ResourceChangeDetail) bool {
		isReference := d.ChangeSource == types.ChangeSourceResourceAttribute || d.ChangeSource == types.ChangeSourceResourceReference
		id, _, _ := strings.Cut(aws.ToString(d.CausingEntity), ".")
		cause := r.item(paths + id)
		causeStays := cause == nil || (cause.Action != plan.Replace && cause.Action != plan.Create && !cause.mayReplace)
		return isReference && d.Evaluation == types.EvaluationTypeDynamic && causeStays
	}
	causes := slices.DeleteFunc(slices.Clone(change.Details), func(d types.ResourceChangeDetail) bool { return !recreates(d) })
	return len(causes) == 0 || len(slices.DeleteFunc(causes, isIdle)) > 0
}

func causesOf(change *types.ResourceChange) string {
	var names []string
	for _, d := range change.Details {
		if recreates(d) && d.Target.Name != nil && !slices.Contains(names, *d.Target.Name) {
			names = append(names, *d.Target.Name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return " because of " + strings.Join(names, ", ")
}

func (r *run) revertsDrift() bool {
	return slices.ContainsFunc(r.items, func(it *item) bool { return len(it.drifted) > 0 })
}

// unplannedRevert says what a drift-aware change would undo beyond the plan, or returns "".
func (r *run) unplannedRevert(it *item, change *types.ResourceChange) string {
	if change.ResourceDriftStatus == types.StackResourceDriftStatusDeleted && it.Action != plan.Create && it.Action != plan.Delete {
		return "create it again"
	}
	if change.Action != types.ChangeActionModify {
		return ""
	}
	isEdited := it.isGenerated || it.Changes(false) || len(it.rewritten) > 0
	if len(change.Details) == 0 && !isEdited && (r.isTagged || change.ResourceDriftStatus == types.StackResourceDriftStatusModified) {
		return "revert its drift"
	}
	for _, d := range change.Details {
		keys := propertyKeys(d.Target)
		if len(keys) == 0 || d.ChangeSource == types.ChangeSourceNoModification || d.Target.AttributeChangeType == types.AttributeChangeTypeSyncWithActual {
			continue
		}
		followsOthers := d.Evaluation == types.EvaluationTypeDynamic || causedByParameter(d)
		getsStackTags := !r.isTagged && strings.HasSuffix(keys[0], "Tags")
		isRewritten := it.isGenerated || it.isMacroMade() || slices.Contains(it.rewritten, keys[0])
		hasOtherCause := d.Target.Drift == nil && (followsOthers || getsStackTags || isRewritten)
		if r.stripsAttachment(it, keys[0], d.Target) || (!hasOtherCause && !it.shows(keys, d.Target)) {
			return "revert its " + strings.Join(keys, ".")
		}
	}
	return ""
}

// propertyKeys returns the path of a changed property without its positions, or nil for anything but a property.
func propertyKeys(target *types.ResourceTargetDefinition) []string {
	if target == nil {
		return nil
	}
	if path, ok := strings.CutPrefix(aws.ToString(target.Path), "/Properties/"); ok {
		return slices.DeleteFunc(strings.Split(path, "/"), func(key string) bool {
			_, err := strconv.Atoi(key)
			return err == nil
		})
	}
	if target.Attribute == types.ResourceAttributeTags {
		return []string{"Tags"}
	}
	return strings.Fields(aws.ToString(target.Name))
}

// shows reports whether the plan has a change at the place of one of CloudFormation's.
func (it *item) shows(keys []string, target *types.ResourceTargetDefinition) bool {
	return slices.ContainsFunc(it.Fields, func(f plan.Field) bool {
		var own []string
		for _, step := range f.Path {
			if !step.Element {
				own = append(own, step.Key)
			}
		}
		shared := min(len(own), len(keys))
		takesAway := !f.Declared.Defined() || f.Declared.Container()
		isAlike := target.AttributeChangeType != types.AttributeChangeTypeRemove || takesAway
		return f.Kind.Updates() && isAlike && slices.Equal(own[:shared], keys[:shared])
	})
}

// stripsAttachment reports whether a change takes away what another resource has attached to a property.
func (r *run) stripsAttachment(it *item, property string, target *types.ResourceTargetDefinition) bool {
	return it.live != nil && slices.ContainsFunc(r.attached, func(a drift.Attachment) bool {
		name := a.Element
		if a.Element.Container() {
			name = a.Element.Get("PolicyName")
		}
		mentions := func(text *string) bool {
			return name.Str() != "" && (aws.ToString(text) == name.Str() || strings.Contains(aws.ToString(text), value.String(name.Str()).JSON()))
		}
		return a.To(it.Type, it.live.physicalID) && a.Property == property && mentions(target.BeforeValue) && !mentions(target.AfterValue)
	})
}

func isUnreadSecret(f plan.Field) bool { return f.Secret && f.Kind == plan.Unverifiable }

// causedByParameter leaves out the parameter that cantor adds to locate nested templates.
func causedByParameter(d types.ResourceChangeDetail) bool {
	return d.ChangeSource == types.ChangeSourceParameterReference && aws.ToString(d.CausingEntity) != template.BasePath
}

// isMacroMade reports whether a macro turns the declaration into a resource of another type.
func (it *item) isMacroMade() bool { return it.live != nil && it.live.kind.Name != it.Type }

// noteRegeneration says in the plan that a change to what a macro expands may also change what it has generated.
func (l *level) noteRegeneration() {
	var generated []string
	for _, r := range l.deployed.resources {
		if !r.declaration.Defined() {
			generated = append(generated, r.id)
		}
	}
	if len(generated) == 0 {
		return
	}
	for _, it := range l.items {
		isOwn := it.level == l || (it.live != nil && it.live.stack == l.deployed)
		if isOwn && it.Changes(false) {
			l.regenerates = true
			it.Notes = append(it.Notes, fmt.Sprintf("a macro may then replace or remove what it has generated: %s", strings.Join(generated, ", ")))
			return
		}
	}
}
