package deploy

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/azure/catalog"
	"github.com/cantor-iac/cantor/internal/support/bounded"
)

var _ lexicon.Surveyor = (*session)(nil)

// unlistedTypes are the extensions that a group's listing leaves out, and that are worth knowing of.
var unlistedTypes = []string{"Microsoft.Authorization/roleAssignments", lockType}

// Survey implements [lexicon.Surveyor].
func (s *session) Survey(ctx context.Context) (survey lexicon.Survey) {
	if s.listErr != nil {
		survey.Unread = append(survey.Unread, "list the resource group: "+s.listErr.Error())
	}
	candidates := slices.Clone(s.listing)
	for _, name := range unlistedTypes {
		if !s.group.Defined() {
			break
		}
		found, err := s.client.List(ctx, s.groupID+"/providers/"+name, catalog.Find(name).SchemaVersion)
		if err != nil && !notOffered(err) {
			survey.Unread = append(survey.Unread, "list "+name+": "+err.Error())
		}
		// The answer includes what the group inherits.
		candidates = append(candidates, slices.DeleteFunc(found, func(item value.Value) bool { return !isBelow(item.Get("id").Str(), s.groupID) })...)
	}
	ours := map[string]bool{}
	for _, o := range s.orphans {
		if ours[fold(o.id)] = o.entry.Action == plan.Delete; o.live.Defined() && !o.gone {
			described := o.live.Without()
			described.Object().Set("id", value.String(o.id))
			candidates = append(candidates, described)
		}
	}
	seen := map[string]bool{}
	candidates = slices.DeleteFunc(candidates, func(item value.Value) bool {
		id := item.Get("id").Str()
		isRepeat := seen[fold(id)]
		seen[fold(id)] = true
		return isRepeat || (!ours[fold(id)] && !s.isStray(id, item))
	})
	strays := make([]lexicon.Stray, len(candidates))
	bounded.Each(candidates, s.concurrency, func(i int, item value.Value) {
		strays[i] = s.describeStray(ctx, item, ours[fold(item.Get("id").Str())])
	})
	survey.Strays = slices.DeleteFunc(strays, func(stray lexicon.Stray) bool { return stray.ID == "" })
	return survey
}

func (s *session) isStray(id string, item value.Value) bool {
	marks := marksOf(item)
	_, isShared := sharer(s.records, id)
	_, isListed := s.judge(id, item)
	isOthers := isShared || (marks.Managed && !isListed) || s.isChildOfOthers(id)
	resourceType, _ := splitID(id)
	return checkID(id) == nil && s.byID[fold(id)] == nil && resourceType != groupType && !isOthers && !madeByPlatform(id, item)
}

// isChildOfOthers reports whether a listed resource of another stack records id.
func (s *session) isChildOfOthers(id string) bool {
	return slices.ContainsFunc(s.listing, func(parent value.Value) bool {
		parentID := parent.Get("id").Str()
		return isBelow(id, parentID) && !s.proven(parentID, parent) && readLedger(parentID, parent).names(id[len(parentID)+1:])
	})
}

// madeByPlatform reports whether Azure made a resource for another's sake. Most of those name their manager.
func madeByPlatform(id string, item value.Value) bool {
	resourceType, name := splitID(id)
	switch fold(resourceType) {
	case "microsoft.sql/servers/databases":
		return fold(lastSegment(name)) == "master" || strings.Contains(item.Get("kind").Str(), "system")
	case "microsoft.network/networkwatchers":
		return strings.HasPrefix(name, "NetworkWatcher_")
	case "microsoft.alertsmanagement/smartdetectoralertrules":
		return strings.HasPrefix(name, "Failure Anomalies - ")
	case "microsoft.insights/actiongroups":
		return name == "Application Insights Smart Detection"
	}
	return item.Get("managedBy").Str() != "" || item.Get("properties", "privateEndpoint", "id").Defined()
}

// describeStray reads a resource, since the listing lags and says less. It returns the zero stray if that shows it to be none.
func (s *session) describeStray(ctx context.Context, item value.Value, isOurs bool) lexicon.Stray {
	id := item.Get("id").Str()
	resourceType, _ := splitID(id)
	kind := catalog.Find(resourceType)
	maker := func(v value.Value) string {
		return cmp.Or(v.Get("systemData", "createdBy").Str(), v.Get("properties", "createdBy").Str())
	}
	stray := lexicon.Stray{ID: id, Type: kind.Name, CreatedBy: maker(item)}
	if version := s.versionOf(ctx, kind); version != "" && !isOurs {
		live, err := s.client.Get(ctx, id, version) // without an answer, the listing serves
		if err == nil && (!live.Defined() || madeByPlatform(id, live)) {
			return lexicon.Stray{}
		}
		stray.CreatedBy = cmp.Or(maker(live), stray.CreatedBy)
	}
	if claim, found := rival(id, item, value.Value{}); found {
		stray.Note = "tagged " + claim.Key + "=" + claim.Value.Text()
	} else if isOurs {
		stray.Note = "ours, and no longer declared; apply --prune deletes it"
	}
	return stray
}
