package deploy

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
	"github.com/cantor-iac/cantor/internal/provider/azure/catalog"
)

func (c *comparison) judgeDeclared(n plan.Node) plan.Verdict {
	unread := n.Live.Nullish() || isMask(n.Live)
	switch {
	case len(n.Path) == 0:
		return plan.Undecided
	case c.unknown[n.Declared.Origin] != nil, c.keepsGenerated(n.Declared):
		return plan.Unknowable
	case c.isDroppedTag(n):
		return plan.Same
	case n.Field != nil && n.Field.Flags.Has(schema.ReadOnly):
		return plan.Same
	case n.Declared.Empty() && isID(n.Path.Last()) && unread: // an assigned identity is a key with nothing under it
		return plan.Differs
	case n.Declared.Empty():
		return plan.Undecided
	case unread && c.secret[n.Declared.Origin], unread && c.hidden(n.Path):
		return plan.Unknowable
	case c.secret[n.Declared.Origin] && n.Live.Data == "" && n.Declared.Data != "": // some services blank a secret instead of omitting it
		return plan.Unknowable
	case n.Live.Nullish() && n.Declared.Data == "", !n.Declared.Container() && sameScalar(n):
		return plan.Same
	case n.Live.Nullish() && n.Declared.Kind() == value.KindObject && c.allUnread(n):
		return plan.Unknowable
	}
	return plan.Undecided
}

// isDroppedTag reports whether n is missing because its type keeps no tags. An edit is still sent once: some such types do keep them.
func (c *comparison) isDroppedTag(n plan.Node) bool {
	if n.Path[0].Key != "tags" || !n.Live.Empty() || c.resource.kind.KeepsTags() {
		return false
	}
	likeness := likenessOf(c.lastPrints, n.Path, c.public.At(n.Path))
	return likeness == asApplied || likeness == untold
}

// allUnread reports whether an object is missing only because nothing in it is ever returned.
func (c *comparison) allUnread(n plan.Node) bool {
	return !slices.ContainsFunc(n.Declared.Fields(), func(f value.Field) bool {
		return !c.secret[f.Value.Origin] && !c.hidden(n.Path.Key(f.Key))
	})
}

// hidden reports whether a missing live value at path says nothing about what is set.
func (c *comparison) hidden(path value.Path) bool {
	return c.writeOnly(path) && !slices.ContainsFunc(path, func(step value.Step) bool { return step.Element && inSiteConfig(path) })
}

func isMask(v value.Value) bool { return len(v.Str()) >= 3 && strings.Trim(v.Str(), "*") == "" }

// compact returns a region or an enum as they are compared: West Europe is westeurope.
func compact(s string) string { return fold(strings.ReplaceAll(s, " ", "")) }

func sameScalar(n plan.Node) bool {
	if n.Live.Container() || n.Live.Nullish() {
		return false
	}
	declared := n.Declared.Text()
	live := n.Live.Text()
	key := fold(n.Path.Last())
	parent := parentStep(n.Path)
	nameHolder := parent.Element || parent.Key == "sku"
	isName := key == "name" && nameHolder
	switch {
	case declared == live:
		return true
	case n.Path[0].Key == "tags":
		return n.Declared.Kind() == value.KindBool && strings.EqualFold(declared, live)
	case catalog.IsEnum(n.Type), strings.Contains(key, "location"), strings.HasSuffix(key, "region"), key == "type", key == "tier":
		return compact(declared) == compact(live)
	case n.Path.String() == "kind": // App Service adds to it: app becomes app,linux
		parts := strings.Split(compact(live), ",")
		return !slices.ContainsFunc(strings.Split(compact(declared), ","), func(part string) bool { return !slices.Contains(parts, part) })
	case isID(declared), armexpr.IsGUID(declared), isName, n.Declared.Kind() != n.Live.Kind():
		return strings.EqualFold(strings.TrimSuffix(declared, "/"), strings.TrimSuffix(live, "/"))
	}
	a, errA := time.Parse(time.RFC3339, declared)
	b, errB := time.Parse(time.RFC3339, live)
	return errA == nil && errB == nil && a.Equal(b)
}

// isGrouping reports whether a key only gathers fields, each with an owner of its own.
func isGrouping(key string) bool { return key == "properties" || key == "tags" || key == "siteConfig" }

// isComputed reports whether the service alone sets a node.
func isComputed(n plan.Node) bool {
	if n.Field != nil {
		return n.Field.Flags.Has(schema.ReadOnly) || n.Field.Name == "etag"
	}
	return len(n.Path) > 0 && n.Path[0].Key != "tags" && slices.Contains(bookkeepingKeys, n.Path.Last())
}

// bookkeepingKeys are filled in by ARM at any depth, whether or not a schema says so.
var bookkeepingKeys = []string{"etag", "provisioningState", "resourceGuid"}

// parentStep returns the step before the last, or the zero step at the top.
func parentStep(path value.Path) value.Step {
	if len(path) < 2 {
		return value.Step{}
	}
	return path[len(path)-2]
}

func (c *comparison) judgeLiveOnly(n plan.Node) plan.Verdict {
	last := n.Path[len(n.Path)-1]
	ours := c.prior[c.fact("field", n.Path)]
	isObject := n.Live.Kind() == value.KindObject
	switch {
	case last.Element && last.Key == "":
		return plan.Undecided
	case c.resource.kind.Is(tagsType) && isMarker(value.F(last.Key, n.Live)): // they are its subject's, and stay
		return plan.Same
	case isComputed(n), n.Live.Nullish(), last.Element && c.isOwnResource(n.Path):
		return plan.Same
	case last.Element && ours:
		return plan.WasOurs
	case last.Element:
		return plan.Undecided
	case isObject && isGrouping(last.Key), isObject && n.Type != nil && n.Type.Kind == schema.Map:
		return plan.Inspect
	case !ours && !c.supposesNothing && inSiteConfig(n.Path) && !isSettingValue(c.resource, n.Path):
		return plan.Same // dozens of defaults, which differ by plan and by stack
	case elementKeys(n.Live) != nil:
		return plan.Inspect
	case ours && !n.Live.Empty():
		return plan.WasOurs
	case n.Path[0].Key == "tags":
		return plan.Undecided
	case parentStep(n.Path).Element && slices.Contains([]string{"id", "type"}, last.Key) && (!c.supposesNothing || strings.Contains(n.Live.Str(), "/")):
		return plan.Same // ARM gives each inline child an ID and a type
	case !c.supposesNothing && isDefault(c.resource.kind, n):
		return plan.Same
	case isObject && !n.Live.Get("id").Defined():
		return plan.Inspect
	}
	return plan.Undecided
}

// isOwnResource reports whether an element, such as a subnet, is or was declared as a child resource.
func (c *comparison) isOwnResource(path value.Path) bool {
	if len(path) != 3 {
		return false
	}
	child := path[1].Key + "/" + path[2].Key
	if c.resource.kind.Is("Microsoft.ContainerService/managedClusters") && path[1].Key == "agentPoolProfiles" {
		child = "agentPools/" + path[2].Key
	}
	id := c.resource.id + "/" + child
	return c.session.byID[fold(id)] != nil || c.resource.ledger.names(child) || c.session.record.names(id) || c.isGrantedBeside(path)
}

// isGrantedBeside reports whether an access policy of a vault is declared by an accessPolicies resource.
func (c *comparison) isGrantedBeside(path value.Path) bool {
	return path[1].Key == "accessPolicies" && slices.ContainsFunc(c.session.resources, func(r *resource) bool {
		isOnVault := r.kind.Is(accessPoliciesType) && isBelow(r.id, c.resource.id)
		return isOnVault && slices.ContainsFunc(r.live.Get("properties", "accessPolicies").Items(), func(policy value.Value) bool {
			return strings.EqualFold(elementKey(policy), path[2].Key)
		})
	})
}

// elementKey names an element: by its name, or a vault's access policy by whom it admits.
func elementKey(element value.Value) string {
	if who := element.Get("objectId").Str(); who != "" {
		return strings.TrimSuffix(who+"/"+element.Get("applicationId").Str(), "/")
	}
	return element.Get("name").Str()
}

// elementKeys returns the keys of a list whose elements all have different ones, else nil.
func elementKeys(list value.Value) (keys []string) {
	seen := map[string]bool{"": true}
	for _, item := range list.Items() {
		key := elementKey(item)
		if seen[fold(key)] {
			return nil
		}
		seen[fold(key)], keys = true, append(keys, key)
	}
	return keys
}

// ListRule pairs elements by name where they have one, and otherwise in any order, unless order is their meaning.
func ListRule(n plan.Node) plan.ListRule {
	named := n.Declared
	if named.Empty() {
		named = n.Live
	}
	if elementKeys(named) != nil || elementKeys(n.Declared) != nil {
		spelling := map[string]string{}
		for _, key := range elementKeys(n.Declared) {
			spelling[fold(key)] = key
		}
		return plan.ListRule{Key: func(element value.Value) string {
			key := elementKey(element)
			return cmp.Or(spelling[fold(key)], key)
		}}
	}
	switch n.Path.Last() {
	case "command", "args", "arguments", "dnsServers", "servers", "paths", "defaultDocuments", "nameServers":
		return plan.ListRule{Ordered: true}
	}
	return plan.ListRule{}
}
