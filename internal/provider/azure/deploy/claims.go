package deploy

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
)

// deployers are the values by which a tag says that a tool deploys the resource, and not a team.
var deployers = []string{"terraform", "opentofu", "terragrunt", "pulumi", "bicep", "crossplane", "ansible", "cdktf", "azd", "arm"}

// rival returns the tag by which another tool claims a live resource, if one does. declared may be undefined.
func rival(id string, live, declared value.Value) (claim value.Field, found bool) {
	facts := readLedger(id, live).facts
	for _, f := range live.Get("tags").Fields() {
		name := strings.NewReplacer("-", "", "_", "", " ", "").Replace(fold(f.Key))
		if name != "managedby" || f.Value.Text() == "" || f.Value.Str() == plan.Tool {
			continue
		}
		words := strings.FieldsFunc(fold(f.Value.Text()), func(r rune) bool { return !unicode.IsLetter(r) })
		namesTool := slices.ContainsFunc(words, func(word string) bool { return slices.Contains(deployers, word) })
		isDeclared := armexpr.Get(declared, "tags", f.Key).Defined()
		weWroteIt := facts[(&comparison{}).fact("field", value.Keys("tags", f.Key))]
		switch {
		case marksOf(live).Managed && (isDeclared || weWroteIt):
		case namesTool, fold(f.Key) == tagLegacy && !isDeclared: // the second is a tag that apply would overwrite
			return f, true
		}
	}
	return value.Field{}, false
}

// claim records on e whose the live resource is. One without tags goes by its holder, or by the group's records.
func (s *session) claim(e *plan.Entry, r *resource, live value.Value) {
	bearer := r
	if !r.kind.KeepsTags() && r.holder != nil {
		bearer = r.holder
		live = bearer.live
	}
	other, isShared := sharer(s.records, r.id)
	switch {
	case bearer.kind.KeepsTags() && (bearer == r || live.Defined()):
		s.owner.Claim(e, marksOf(live))
	case s.record.names(r.id):
		e.Ownership = plan.Owned
	case isShared:
		s.owner.Claim(e, plan.Marks{Managed: true, Owner: other.owner})
	default:
		e.Ownership = plan.UnknownOwner
	}
	declared := bearer.Body
	if bearer.state != nil {
		declared = bearer.state.want
	}
	if claim, found := rival(bearer.id, live, declared); found && e.Blocked == "" {
		e.Ownership = plan.Foreign
		tagged := fmt.Sprintf("tagged %s=%s", claim.Key, claim.Value.Text())
		switch {
		case s.TakeOver && bearer == r:
			e.Notes = append(e.Notes, "it is "+tagged+", and is taken over: make that tool forget it, or it may change or delete it")
		case s.TakeOver:
		case bearer == r:
			e.Blocked = "it is " + tagged + "; --take-over makes it ours"
		default:
			e.Blocked = "its parent is " + tagged + "; --take-over makes it ours"
		}
	}
}

// resourceLists are the properties whose elements are resources in their own right, with things in them or behind them.
var resourceLists = []string{"subnets", "virtualNetworkPeerings", "agentPoolProfiles", "privateEndpointConnections"}

// takeClaimed turns into changes the fields that the user asks to take from others.
func (c *comparison) takeClaimed(live value.Value) {
	claim, hasRival := rival(c.resource.id, live, c.want)
	for i := range c.fields {
		f := &c.fields[i]
		isClaim := hasRival && f.Path.String() == value.Keys("tags", claim.Key).String()
		isResource := len(f.Path) > 1 && len(f.Path) <= 3 && slices.Contains(resourceLists, f.Path[1].Key)
		switch {
		case f.Kind != plan.Unclaimed || !f.Live.Defined():
		case isClaim && c.session.TakeOver:
			f.Kind = plan.Removed
			f.Detail = "by --take-over"
			if fold(claim.Key) == tagLegacy {
				f.Kind = plan.Changed
				f.Declared = value.String(plan.Tool)
			}
		case isClaim || !c.session.RemoveUnclaimed:
		case isResource:
			f.Detail = "it is a resource of somebody else's, which --remove-unclaimed leaves"
		default:
			f.Kind = plan.Removed
			f.Cause = plan.CauseLive
			f.Detail = "by --remove-unclaimed"
		}
	}
}
