package live

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/catalog"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/deployer"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
	"github.com/cantor-iac/cantor/internal/support/phrase"
)

var _ lexicon.Surveyor = (*session)(nil)

// Survey lists what people have put in our namespaces, and nothing declares.
func (s *session) Survey(ctx context.Context) (survey lexicon.Survey) {
	namespaces := s.ownNamespaces()
	if len(namespaces) == 0 {
		return survey
	}
	var lists []*kindList
	for _, r := range s.api.Kinds {
		// A lease is a running program's hold on something, and nobody's intent.
		if r.Namespaced && Declarable(r) && r.GroupKind != object.Lease {
			lists = append(lists, &kindList{resource: r, errs: map[string]error{}})
		}
	}
	cluster.Each(lists, func(_ int, l *kindList) { s.fill(ctx, l, namespaces, false) })

	// One object may be served in several groups, so only its UID tells that it has been seen.
	seen := map[string]bool{}
	for _, t := range s.targets {
		seen[uidOf(t.live)] = true
	}
	for _, l := range lists {
		for _, o := range l.objects {
			key := l.resource.Key(o)
			isCandidate := !seen[uidOf(o)] && s.byKey[key] == nil && slices.Contains(namespaces, key.Namespace)
			seen[uidOf(o)] = true
			if isCandidate && s.isStray(o) {
				survey.Strays = append(survey.Strays, lexicon.Stray{
					ID: key.ID(), Type: catalog.TypeName(key.GroupKind), CreatedBy: creatorOf(o), Note: s.noteOnStray(o),
				})
			}
		}
	}
	survey.Unread = unlisted(lists, namespaces)
	if groups := s.undiscovered(s.api); len(groups) > 0 {
		survey.Unread = append(survey.Unread, phrase.Few(groups)+" could not be discovered")
	}
	return survey
}

// ownNamespaces returns those that the build declares or puts something in, and those that the user names.
func (s *session) ownNamespaces() []string {
	names := map[string]bool{s.Setting(lexiconName, "namespace"): true}
	for _, name := range s.Config.Get(lexiconName, "search", "namespaces").Strings() {
		names[name] = true
	}
	for _, t := range s.targets {
		names[t.key.Namespace] = true
		if t.key.GroupKind == object.Namespace {
			names[t.key.Name] = true
		}
	}
	delete(names, "")
	return slices.Sorted(maps.Keys(names))
}

// isStray reports whether an undeclared object is the work of a person or of a deployment tool, and no other stack's.
func (s *session) isStray(o value.Value) bool {
	hasOwner := !o.Get("metadata", "ownerReferences").Empty()
	isHelmRecord := object.Label(o, "owner") == "helm" && object.Label(o, "version") != ""
	if Generated(o) || hasOwner || isHelmRecord || object.Terminating(o) {
		return false
	}
	marks := object.Marks(o)
	theirs := plan.Owner{Stack: marks.Stack, Env: marks.Env}
	isAnothers := theirs.Stack != s.Owner.Stack || theirs.Env != s.Owner.Env
	if isAnothers && s.proves(o, theirs) {
		return false
	}
	// An object with no fields that anyone could own, such as a bare ServiceAccount, lists no managers.
	return HasAuthor(o) || o.Get("metadata", "managedFields").Empty()
}

// creatorOf returns the author whose last write is the oldest. The server keeps no better record.
func creatorOf(o value.Value) string {
	authors := authorsOf(o)
	if len(authors) == 0 {
		return ""
	}
	// Times are in whole seconds. Of two writers in one, the creator has usually set more.
	return slices.MinFunc(authors, func(a, b manager) int {
		return cmp.Or(cmp.Compare(a.entry.Get("time").Str(), b.entry.Get("time").Str()), cmp.Compare(len(b.fields.JSON()), len(a.fields.JSON())))
	}).name
}

func (s *session) noteOnStray(o value.Value) string {
	if s.proves(o, s.Owner) {
		return "it has left the source, and apply --prune deletes it"
	}
	if release := object.Annotation(o, deployer.ReleaseNameAnnotation); release != "" {
		return "in the Helm release " + release
	}
	return ""
}

// unlisted says which kinds could not be listed in some of the namespaces.
func unlisted(lists []*kindList, namespaces []string) (reasons []string) {
	var denied, failed []string
	var cause error
	for _, l := range lists {
		var err error
		for _, namespace := range namespaces {
			err = cmp.Or(err, l.errIn(namespace))
		}
		if cluster.IsDenied(err) {
			denied = append(denied, l.resource.Plural)
		} else if err != nil {
			failed = append(failed, l.resource.Plural)
			cause = err
		}
	}
	if len(denied) > 0 {
		reasons = append(reasons, "listing "+phrase.Few(denied)+" is forbidden")
	}
	if len(failed) > 0 {
		reasons = append(reasons, fmt.Sprintf("listing %s failed: %v", phrase.Few(failed), cause))
	}
	return reasons
}
