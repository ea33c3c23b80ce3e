package stack

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/support/bounded"
)

// A reading is one resource to ask Cloud Control for.
type reading struct {
	*resource
	// identifiers are those that it may have, the likeliest first.
	identifiers []string
	// certain means that not finding it proves it gone.
	certain bool
	// parts, if there are any, are all that is known of an identifier that has more.
	parts []string
}

// readModels reads every resource of d through Cloud Control. An identifier may be
// made of other resources' attributes, so those that must wait go in a later round.
func (c *client) readModels(ctx context.Context, d *deployed) {
	var waiting []*resource
	for r := range d.all() {
		switch {
		case !r.pending():
		case !r.kind.Readable:
			r.unread = &unreadError{plan.UnsupportedKind, "Cloud Control cannot read " + r.kind.Name + ", so its drift is not known"}
		default:
			waiting = append(waiting, r)
		}
	}
	for len(waiting) > 0 {
		var ready, blocked []reading
		for _, r := range waiting {
			r.stack.waited = false
			if next := r.reading(); r.stack.waited {
				blocked = append(blocked, next)
			} else {
				ready = append(ready, next)
			}
		}
		if len(ready) == 0 {
			ready = blocked
		}
		bounded.Each(ready, parallelism, func(_ int, r reading) { c.readModel(ctx, r) })
		waiting = slices.DeleteFunc(waiting, func(r *resource) bool { return !r.pending() })
	}
}

// identifiers lists those of all resources of a type, once.
func (c *client) identifiers(ctx context.Context, typeName string) ([]string, error) {
	list, _ := c.listings.LoadOrStore(typeName, sync.OnceValues(func() (all []string, err error) {
		err = eachPage(func(token *string) (*string, error) {
			out, err := call(ctx, c.controlPace, c.control.ListResources, &cloudcontrol.ListResourcesInput{TypeName: &typeName, NextToken: token})
			if err != nil {
				return nil, err
			}
			for _, found := range out.ResourceDescriptions {
				all = append(all, aws.ToString(found.Identifier))
			}
			return out.NextToken, nil
		})
		return all, err
	}))
	return list.(func() ([]string, error))()
}

// complete looks up the one identifier that has the known parts. The stack gives an
// elastic IP's address, for instance, and Cloud Control wants its allocation ID too.
func (c *client) complete(ctx context.Context, r reading) reading {
	all, _ := c.identifiers(ctx, r.kind.Name) // without a listing, the physical ID is tried as it is
	fitting := slices.DeleteFunc(slices.Clone(all), func(identifier string) bool {
		return slices.ContainsFunc(r.parts, func(part string) bool { return !slices.Contains(strings.Split(identifier, "|"), part) })
	})
	if len(fitting) == 1 {
		r.identifiers = fitting
	}
	return r
}

func (c *client) readModel(ctx context.Context, r reading) {
	if len(r.parts) > 0 {
		r = c.complete(ctx, r)
	}
	var first error
	for _, identifier := range r.identifiers {
		out, err := call(ctx, c.controlPace, c.control.GetResource, &cloudcontrol.GetResourceInput{TypeName: &r.kind.Name, Identifier: &identifier})
		if err == nil {
			var model value.Value
			if out.ResourceDescription != nil {
				model, _ = value.DecodeJSON(aws.ToString(out.ResourceDescription.Properties))
			}
			if model.Kind() == value.KindObject {
				r.model = model
			} else {
				r.unread = &unreadError{plan.ReadFailed, "GetResource: the answer holds no properties"}
			}
			return
		}
		if !slices.Contains([]string{"ResourceNotFoundException", "InvalidRequestException", "ValidationException"}, code(err)) {
			r.unread = unread(err)
			return
		}
		first = cmp.Or(first, err)
	}
	switch {
	case code(first) != "ResourceNotFoundException":
		r.unread = unread(first)
	case r.certain:
		r.gone = true
	default:
		r.unread = &unreadError{plan.ReadFailed, fmt.Sprintf("Cloud Control does not find %q; that identifier was worked out, so the resource may still exist", r.identifiers[0])}
	}
}

// isOwnIdentifier reports whether r's physical ID has the form of its one-part identifier.
func (r *resource) isOwnIdentifier() bool {
	name := strings.ToLower(r.kind.Identifier[0])
	isARN := strings.HasPrefix(r.physicalID, "arn:")
	if strings.HasSuffix(name, "arn") {
		return isARN
	}
	// These are read by a name or an ID, though CloudFormation reports their ARN.
	refusesARN := strings.HasSuffix(name, "name") || r.kind.Name == "AWS::AppSync::GraphQLApi"
	return !isARN || !refusesARN
}

// part returns the declared value of one part of r's identifier, or "".
func (r *resource) part(name string) string {
	declared := func(name string) string {
		path := strings.Split(name, ".")
		return r.stack.scope.Resolve(r.declaration.Get("Properties", path[0])).Get(path[1:]...).Text()
	}
	if text := declared(name); text != "" || r.declaration.Get("Properties", name).Defined() {
		return text
	}
	switch r.kind.Name + " " + name {
	case "AWS::ECS::Service Cluster", "AWS::Events::EventBusPolicy EventBusName":
		return "default"
	case "AWS::ApiGateway::BasePathMapping BasePath":
		return "(none)"
	case "AWS::ApplicationAutoScaling::ScalingPolicy ScalableDimension":
		if target := strings.Split(declared("ScalingTargetId"), "|"); len(target) == 3 {
			return target[1]
		}
	}
	return ""
}

func (r *resource) reading() reading {
	if len(r.kind.Identifier) != 1 {
		return r.compositeReading()
	}
	if r.isOwnIdentifier() {
		name := r.kind.Identifier[0]
		// A service may drop the slash that ends a prefix.
		own := slices.Compact([]string{r.physicalID, cmp.Or(strings.TrimSuffix(r.physicalID, "/"), r.physicalID)})
		declared := r.part(name)
		switch isDeclared := r.declaration.Get("Properties", name).Defined(); {
		case declared == "":
			isUnknown := isDeclared && r.stack.scope.Resolve(r.declaration.Get("Properties", name)).Defined()
			// What is named after something else, as a bucket's policy is, may have a physical ID that was made up.
			return reading{resource: r, identifiers: own, certain: !isUnknown || strings.HasSuffix(name, "Name")}
		case strings.EqualFold(declared, r.physicalID):
			return reading{resource: r, identifiers: own, certain: true}
		}
		return reading{resource: r, identifiers: slices.Compact(append(own, declared, strings.TrimSuffix(declared, "/")))}
	}
	guess := r.part(r.kind.Identifier[0])
	switch pseudo := r.stack.scope.Values; {
	case r.kind.Name == "AWS::Events::Rule":
		guess = fmt.Sprintf("arn:%s:events:%s:%s:rule/%s", pseudo["AWS::Partition"].Str(), pseudo["AWS::Region"].Str(),
			pseudo["AWS::AccountId"].Str(), strings.ReplaceAll(r.physicalID, "|", "/"))
	case guess == "" && strings.HasPrefix(r.physicalID, "arn:"):
		guess = r.physicalID[strings.LastIndexByte(r.physicalID, '/')+1:]
		if !strings.HasPrefix(guess, "arn:") {
			guess, _, _ = strings.Cut(guess, ":")
		}
	}
	return reading{resource: r, identifiers: slices.Compact([]string{cmp.Or(guess, r.physicalID), r.physicalID})}
}

// compositeReading joins the parts of an identifier in the schema's order. Those that
// the template does not give come from the physical ID.
func (r *resource) compositeReading() reading {
	pieces := strings.Split(r.physicalID, "|")
	parts := make([]string, len(r.kind.Identifier))
	spare := slices.Clone(pieces)
	var open []int
	for i, name := range r.kind.Identifier {
		if parts[i] = r.part(name); parts[i] == "" {
			open = append(open, i)
		} else if at := slices.Index(spare, parts[i]); at >= 0 {
			spare = slices.Delete(spare, at, at+1)
		}
	}
	whole := len(pieces) == len(parts)
	if len(open) > 0 && len(open) != len(spare) {
		known := slices.DeleteFunc(slices.Concat(pieces, parts), func(part string) bool { return part == "" })
		return reading{resource: r, identifiers: []string{r.physicalID}, parts: known}
	}
	for n, i := range open {
		parts[i] = spare[n]
	}
	built := strings.Join(parts, "|")
	if whole && built != r.physicalID {
		return reading{resource: r, identifiers: []string{built, r.physicalID}}
	}
	return reading{resource: r, identifiers: []string{built}, certain: whole}
}
