package live

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// storeEndings are how the kinds of other projects are named when they stand for data.
var storeEndings = []string{"Volume", "Snapshot", "SnapshotContent", "Backup", "Bucket", "Database", "DBInstance", "DBCluster", "Table", "Vault", "Key"}

// storesData reports whether deleting o may destroy data.
func storesData(kind object.GroupKind, o value.Value) bool {
	switch kind {
	case object.Namespace, object.CRD, persistentVolume, volumeClaim,
		object.GroupKind{Group: "postgresql.cnpg.io", Kind: "Cluster"}, object.GroupKind{Group: "crdb.cockroachlabs.com", Kind: "CrdbCluster"}:
		return true
	case statefulSet:
		return deletesClaims(o, "whenDeleted")
	case object.GroupKind{Group: "source.toolkit.fluxcd.io", Kind: "Bucket"}:
		return false // it only points at one
	}
	return slices.ContainsFunc(storeEndings, func(ending string) bool { return strings.HasSuffix(kind.Kind, ending) })
}

// isScratch reports whether o is the claim of a pod's ephemeral volume, which is meant to go with the pod.
func isScratch(o value.Value) bool {
	owners := o.Get("metadata", "ownerReferences").Items()
	return len(owners) == 1 && object.KindOf(owners[0]) == object.Pod && !strings.HasSuffix(object.Meta(o, "name"), ordinalOf(owners[0]))
}

// ordinalOf returns the end of a pod's name, with which a StatefulSet's claim for it ends too.
// An ephemeral volume's claim starts with the name.
func ordinalOf(pod value.Value) string { return "-" + pod.Get("name").Str() }

// deletesClaims reads a StatefulSet's retention policy:
// https://kubernetes.io/docs/concepts/workloads/controllers/statefulset/#persistentvolumeclaim-retention.
func deletesClaims(set value.Value, when string) bool {
	return set.Get("spec", "persistentVolumeClaimRetentionPolicy", when).Str() == "Delete"
}

// claimOrdinal returns which replica of a StatefulSet a claim is for.
func claimOrdinal(set value.Value, claim string) (ordinal int, ok bool) {
	for _, template := range set.Get("spec", "volumeClaimTemplates").Items() {
		if rest, found := strings.CutPrefix(claim, object.Meta(template, "name")+"-"+object.Meta(set, "name")+"-"); found {
			ordinal, err := strconv.Atoi(rest)
			return ordinal, err == nil
		}
	}
	return 0, false
}

// ordinals returns the replicas of a StatefulSet, from first up to but not including end.
func ordinals(set value.Value) (first, end int) {
	first = int(set.Get("spec", "ordinals", "start").Num())
	if replicas := set.Get("spec", "replicas"); replicas.Defined() {
		return first, first + int(replicas.Num())
	}
	return first, first + 1
}

// bindStorage adds to the lineage the storage that goes with d, and that has no owner reference to say so.
func (s *session) bindStorage(ctx context.Context, d *deletion, around []value.Value) {
	switch {
	case d.key.GroupKind == statefulSet && deletesClaims(d.live, "whenDeleted"):
		for _, o := range around {
			_, isItsClaim := claimOrdinal(d.live, object.Meta(o, "name"))
			if isItsClaim && object.KindOf(o) == volumeClaim && object.Meta(o, "namespace") == d.key.Namespace {
				s.lineage.bind(o, uidOf(d.live))
			}
		}
	case d.key.GroupKind == volumeClaim && d.live.Get("spec", "volumeName").Str() != "":
		volumes := s.api.Preferred(persistentVolume)
		if volumes == nil {
			return
		}
		// The claim needs consent anyway. What is asked here is whether its volume must stay even so.
		volume, _ := s.client.Get(ctx, volumes, "", d.live.Get("spec", "volumeName").Str())
		isKept := protection(volume) != "" || object.Marks(volume).Managed
		if isKept && volume.Get("spec", "persistentVolumeReclaimPolicy").Str() == "Delete" {
			s.lineage.bind(volume, uidOf(d.live))
		}
	}
}

// mostNamedClaims bounds a list of lost claims, since a count of replicas is whatever source says.
const mostNamedClaims = 1000

// lossByUpdate names the storage that the cluster deletes when an object changes from before to after.
func lossByUpdate(key object.Key, before, after value.Value) (lost []string) {
	policy := func(volume value.Value) string { return volume.Get("spec", "persistentVolumeReclaimPolicy").Str() }
	switch {
	case key.GroupKind == persistentVolume:
		// A volume that is kept after its claim is reclaimed as soon as its policy allows.
		if before.Get("status", "phase").Str() == "Released" && policy(before) == "Retain" && policy(after) != "Retain" {
			return []string{"the data of the released " + key.String()}
		}
	case key.GroupKind == statefulSet && deletesClaims(after, "whenScaled"):
		first, end := ordinals(before)
		for ordinal := first; ordinal < end && len(lost) < mostNamedClaims; ordinal++ {
			if hasOrdinal(after, ordinal) {
				continue
			}
			for _, template := range before.Get("spec", "volumeClaimTemplates").Items() {
				name := fmt.Sprintf("%s-%s-%d", object.Meta(template, "name"), key.Name, ordinal)
				lost = append(lost, object.Key{GroupKind: volumeClaim, Namespace: key.Namespace, Name: name}.String())
			}
		}
	}
	return lost
}

func hasOrdinal(set value.Value, ordinal int) bool {
	first, end := ordinals(set)
	return first <= ordinal && ordinal < end
}

// weighUpdate notes the storage that an update makes the cluster delete.
func (s *session) weighUpdate(ctx context.Context, j *verdict) {
	v := j.view
	if v.key.GroupKind != statefulSet && v.key.GroupKind != persistentVolume {
		return
	}
	after := v.outcome
	if !after.Defined() {
		after = v.merged(v.body(j.Fields, false), filter(j.Fields, func(f plan.Field) bool { return f.Kind == plan.Removed }))
	}
	lost := lossByUpdate(v.key, v.live, after)
	cost := fallout{stores: lost}
	if kind := s.api.Preferred(volumeClaim); len(lost) > 0 && v.key.GroupKind == statefulSet && kind != nil {
		claims, err := s.client.List(ctx, kind, cluster.ListOptions{Namespace: v.key.Namespace, MetadataOnly: true})
		claims = filter(claims, func(claim value.Value) bool { return slices.Contains(lost, object.KeyOf(claim).String()) })
		// A claim that was made beforehand under the right name is the StatefulSet's all the same.
		mustStay := filter(claims, func(claim value.Value) bool {
			return protection(claim) != "" || s.byKey[object.KeyOf(claim)] != nil || appliedBy(claim, object.Manager(object.Marks(claim).Stack))
		})
		cost.forbids = s.weigh(mustStay, "scales away the replica of", nil).forbids
		if err != nil && !cluster.IsDenied(err) {
			cost.forbids = "its claims may be protected: " + s.explainRead(kind, err)
		}
	}
	cost.noteOn(j.Entry)
}
