package stack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/aws/catalog"
	"github.com/cantor-iac/cantor/internal/provider/aws/drift"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

// An import may change nothing else, and CloudFormation takes its template's word for what the resource
// is like. So a take-over has two steps: it imports each resource as it is, and then updates the stack.

// A namesake is what the search for a declared resource outside its stack has found.
type namesake struct {
	*resource // nil if there is none
	// holder is the stack that it is in.
	holder string
	err    error
}

// findNamesake looks for the live resource that a declaration names, or that its metadata does.
func (c *client) findNamesake(ctx context.Context, m *template.Member, properties value.Value) namesake {
	kind := catalog.Lookup(m.Type)
	if !kind.Readable || m.Type == catalog.StackType {
		return namesake{}
	}
	identifier := cmp.Or(m.Advice("import").Str(), declaredIdentifier(kind, properties))
	if name := declaredName(kind, properties); identifier == "" && name != "" {
		all, err := c.identifiers(ctx, kind.Name)
		if err != nil {
			return namesake{err: err}
		}
		// Its identifier is an address or an ARN that ends with the name.
		all = slices.DeleteFunc(slices.Clone(all), func(id string) bool { return nameIn(id) != name })
		if len(all) == 1 {
			identifier = all[0]
		}
	}
	if identifier == "" {
		return namesake{}
	}
	alone := &deployed{scope: &template.Scope{}, byID: map[string]*resource{}}
	r := &resource{stack: alone, id: m.ID, kind: kind, physicalID: identifier}
	alone.byID[m.ID] = r
	c.readModel(ctx, reading{resource: r, identifiers: []string{identifier}, certain: true})
	switch {
	case r.gone:
		return namesake{}
	case r.unread != nil:
		return namesake{err: r.unread}
	}
	holder, err := c.stackOf(ctx, r)
	return namesake{resource: r, holder: holder, err: err}
}

func declaredIdentifier(kind *catalog.Type, properties value.Value) string {
	var parts []string
	for _, name := range kind.Identifier {
		parts = append(parts, knownText(properties.Get(strings.Split(name, ".")...)))
	}
	if slices.Contains(parts, "") {
		return ""
	}
	return strings.Join(parts, "|")
}

func declaredName(kind *catalog.Type, properties value.Value) string {
	return cmp.Or(properties.Get(shortType(kind.Name)+"Name").Str(), properties.Get("Name").Str())
}

// stackOf returns the stack that holds a resource, or "".
func (c *client) stackOf(ctx context.Context, r *resource) (string, error) {
	out, err := call(ctx, c.stackPace, c.stacks.DescribeStackResources, &cloudformation.DescribeStackResourcesInput{PhysicalResourceId: &r.physicalID})
	if code(err) == "ValidationError" { // no stack has it
		return "", nil
	}
	if err != nil {
		return "", err
	}
	for _, member := range out.StackResources {
		isIt := aws.ToString(member.PhysicalResourceId) == r.physicalID && aws.ToString(member.ResourceType) == r.kind.Name
		if isIt && member.ResourceStatus != types.ResourceStatusDeleteSkipped {
			return aws.ToString(member.StackName), nil
		}
	}
	return "", nil
}

// planAdoption turns the creation of a resource that exists into its import.
func (l *level) planAdoption(it *item) {
	if !l.TakeOver && !it.member.Advice("import").Defined() {
		return
	}
	found := l.namesake(it.member, it.properties)
	switch {
	case found.err != nil:
		it.Blocked = "whether it exists already is not known: " + describe(found.err)
		return
	case found.resource == nil:
		return
	}
	it.live = found.resource
	it.isAdopted = true
	it.Exists = true
	it.PhysicalID = found.physicalID
	it.ID += "/" + found.physicalID
	l.planExisting(it)
	it.drifted = nil // it is imported as it is, so an ordinary update follows
	it.Action = plan.Update
	it.DataLoss = false
	it.Ownership = plan.Foreign
	it.Notes = []string{"it exists outside the stack, and is imported into it"}
	for i := range it.Fields {
		f := &it.Fields[i]
		if !f.Kind.Updates() {
			continue
		}
		f.Cause = plan.CauseSource
		if found.kind.Flags(f.Path).Has(schema.CreateOnly) {
			it.Blocked = fmt.Sprintf("it exists with another %s, which cannot change in place: declare the live value", f.Path)
		}
	}
	switch owner := otherOwner(l.Owner, found.kind.Tags(found.model)); {
	case found.holder != "":
		it.Blocked = fmt.Sprintf("it is in stack %s: give it DeletionPolicy Retain there, and remove it from that stack first", found.holder)
	case marksOf(found.kind.Tags(found.model)).Env != "" && owner != "":
		it.Blocked = "it belongs to " + owner
	case !l.TakeOver:
		it.Blocked = "it exists outside the stack; --take-over imports it"
	case l.paths != "":
		it.Blocked = "cantor imports into the outermost stack only"
	}
}

// asItIs returns the declaration under which a resource is imported: the declared properties, with their live values.
func (it *item) asItIs() value.Value {
	r := it.live
	properties := it.properties.Clone()
	for _, f := range slices.Backward(it.Fields) {
		switch {
		case !f.Kind.Updates():
		case f.Live.Defined() && !f.Reordered:
			it.level.put(properties.Object(), f.Path, drift.Writable(r.kind, f.Path, f.Live))
		case !f.Live.Defined():
			properties = without(properties, f.Path)
		}
	}
	for _, f := range slices.Clone(properties.Fields()) {
		// What refers to something that is yet to be made cannot be in this template.
		live := r.model.Get(f.Key)
		unknown := template.UnknownIn(f.Value)
		field := r.kind.Schema.Field(f.Key)
		isNeeded := field != nil && field.Flags.Has(schema.Required|schema.CreateOnly)
		switch isUnknown := unknown != nil; {
		case isUnknown && unknown.Secret && len(template.References(template.Plain(f.Value))) == 0:
			properties.Object().Set(f.Key, template.Plain(f.Value)) // a dynamic reference, and not what it led to
		case isUnknown && unknown.Secret && !isNeeded: // whoever can read the template would read the secret
			properties.Object().Delete(f.Key)
		case isUnknown && live.Defined():
			properties.Object().Set(f.Key, drift.Writable(r.kind, value.Keys(f.Key), live))
		case isUnknown, f.Value.Container() && f.Value.Empty():
			properties.Object().Delete(f.Key)
		}
	}
	// Retained, it survives a failure between the two steps.
	return value.Record(value.F("Type", value.String(it.Type)), value.F("DeletionPolicy", value.String("Retain")), value.F("Properties", properties))
}

// without takes the value at a path out of v.
func without(v value.Value, path value.Path) value.Value {
	last := path[len(path)-1]
	parent := v.At(path[:len(path)-1])
	if list, isList := parent.Data.(*value.Array); isList && last.Index >= 0 && last.Index < len(list.Items) {
		list.Items = slices.Delete(list.Items, last.Index, last.Index+1)
	} else if parent.Object() != nil {
		parent.Object().Delete(last.Key)
	}
	return v
}

func (r *run) importRequest(ctx context.Context, adopted []*item) (*cloudformation.CreateChangeSetInput, error) {
	doc := value.Record()
	in := &cloudformation.CreateChangeSetInput{StackName: &r.binding.stack, ChangeSetType: types.ChangeSetTypeImport, Capabilities: capabilities(r.source)}
	if r.live.created() {
		doc = r.live.doc.Clone()
		in.Capabilities = slices.Compact(slices.Sorted(slices.Values(slices.Concat(in.Capabilities, r.live.Capabilities))))
		for _, p := range r.live.Parameters {
			in.Parameters = append(in.Parameters, types.Parameter{ParameterKey: p.ParameterKey, UsePreviousValue: new(true)})
		}
	}
	for _, it := range adopted {
		doc.Object().Child("Resources", nil).Set(it.member.ID, it.asItIs())
		identifier := map[string]string{}
		for i, part := range strings.SplitN(it.live.physicalID, "|", len(it.live.kind.Identifier)) {
			identifier[it.live.kind.Identifier[i]] = part
		}
		in.ResourcesToImport = append(in.ResourcesToImport, types.ResourceToImport{LogicalResourceId: &it.member.ID, ResourceType: &it.Type, ResourceIdentifier: identifier})
	}
	return in, r.attachTemplate(ctx, in, template.Encode(doc))
}

// adopt imports the resources that the plan takes over. If that is not the end of the run, it returns true.
func (r *run) adopt(ctx context.Context) (goOn bool, err error) {
	adopted := slices.DeleteFunc(slices.Clone(r.items), func(it *item) bool { return !it.isAdopted })
	if len(adopted) == 0 {
		return true, nil
	}
	onlyImports := func(set changeSet) error {
		return r.eachChange(ctx, set.id, func(change *types.ResourceChange) error {
			id := aws.ToString(change.LogicalResourceId)
			if it := r.item(id); it == nil || !it.isAdopted {
				return errors.New("the import would also change " + id + ", which the plan did not show")
			}
			return nil
		})
	}
	stack, _, err := r.carryOut(ctx, func() (*cloudformation.CreateChangeSetInput, error) { return r.importRequest(ctx, adopted) }, onlyImports)
	if stack == nil {
		if err == nil {
			err = r.fail(errors.New("CloudFormation found nothing to import"))
		}
		return false, err
	}
	for _, it := range adopted {
		r.Progress("%s: imported into stack %s", it.Ref.Name, r.binding.stack)
	}
	if r.live == nil {
		r.live = &deployed{scope: &template.Scope{}}
	}
	r.live.Stack = *stack
	r.token = newToken()
	return true, nil
}
