package live

import (
	"slices"
	"sync"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// tokenAccountUID is set by the token controller, which deletes a token with its account.
const tokenAccountUID = "kubernetes.io/service-account.uid"

// A lineage remembers who owns whom, also after the owners are gone. All go by UID.
type lineage struct {
	mu       sync.Mutex
	objects  map[string]value.Value
	owners   map[string][]string
	children map[string][]string
}

// learn adds objects, or brings them up to date.
func (l *lineage) learn(objects []value.Value) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.objects == nil {
		l.objects = make(map[string]value.Value, len(objects))
		l.owners = map[string][]string{}
		l.children = map[string][]string{}
	}
	services := map[object.Key]string{}
	for _, o := range objects {
		if object.KindOf(o) == object.Service {
			services[object.Service.Key(o)] = uidOf(o)
		}
	}
	for _, o := range objects {
		uid := uidOf(o)
		l.objects[uid] = o
		var owners []string
		for _, ref := range o.Get("metadata", "ownerReferences").Items() {
			owners = append(owners, ref.Get("uid").Str())
		}
		// These two go with another object, but carry no reference to it.
		switch kind := object.KindOf(o); {
		case owners != nil:
		case kind == endpoints && writtenOnlyByControlPlane(o):
			owners = l.owners[uid]
			if service := services[object.Service.Key(o)]; service != "" {
				owners = []string{service}
			}
		case kind == object.Secret && object.Annotation(o, tokenAccountUID) != "":
			owners = []string{object.Annotation(o, tokenAccountUID)}
		}
		l.setOwners(uid, owners)
	}
}

func (l *lineage) setOwners(uid string, owners []string) {
	for _, owner := range owners {
		if !slices.Contains(l.owners[uid], owner) {
			l.children[owner] = append(l.children[owner], uid)
		}
	}
	if len(owners) > 0 || len(l.owners[uid]) > 0 {
		l.owners[uid] = owners
	}
}

// bind notes that o goes with owner, although no reference says so yet.
func (l *lineage) bind(o value.Value, owner string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.objects[uidOf(o)] = o
	l.setOwners(uidOf(o), []string{owner})
}

func (l *lineage) knows(uid string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.objects[uid].Defined()
}

func (l *lineage) ownersOf(uid string) []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.owners[uid]
}

// goes reports whether an object is sure to disappear anyway once the doomed ones are deleted.
func (l *lineage) goes(uid string, doomed map[string]bool) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.follows(uid, doomed, false, map[string]bool{})
}

// follows reports whether the garbage collector deletes an object after the doomed ones: it does
// once all of its owners are gone. unseenAreGone is what to assume of an owner that was never read.
func (l *lineage) follows(uid string, doomed map[string]bool, unseenAreGone bool, settled map[string]bool) bool {
	if answer, seen := settled[uid]; seen {
		return answer
	}
	settled[uid] = false // objects that own each other stay
	o := l.objects[uid]
	stays := func(owner string) bool { return !l.follows(owner, doomed, unseenAreGone, settled) }
	switch owners := l.owners[uid]; {
	case doomed[uid], object.Terminating(o):
		settled[uid] = true
	case !o.Defined():
		settled[uid] = unseenAreGone
	default:
		settled[uid] = len(owners) > 0 && !slices.ContainsFunc(owners, stays)
	}
	return settled[uid]
}

// dependents returns the objects below root that may be deleted with it, when it and the other doomed ones go.
func (l *lineage) dependents(root string, doomed map[string]bool) (found []value.Value) {
	l.mu.Lock()
	defer l.mu.Unlock()
	settled := map[string]bool{root: true}
	listed := map[string]bool{root: true}
	for queue := []string{root}; len(queue) > 0; queue = queue[1:] {
		for _, uid := range l.children[queue[0]] {
			isStillOwned := slices.Contains(l.owners[uid], queue[0])
			if listed[uid] || !isStillOwned || !l.follows(uid, doomed, true, settled) {
				continue
			}
			listed[uid] = true
			queue = append(queue, uid)
			if !object.Terminating(l.objects[uid]) {
				found = append(found, l.objects[uid])
			}
		}
	}
	return found
}
