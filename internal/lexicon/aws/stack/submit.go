package stack

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/cantor-iac/cantor/internal/lexicon/aws/catalog"
	"github.com/cantor-iac/cantor/internal/lexicon/aws/drift"
	"github.com/cantor-iac/cantor/internal/lexicon/aws/template"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/schema"
	"github.com/cantor-iac/cantor/internal/value"
)

// A submission is the templates that an apply sends.
type submission struct {
	body   string
	nested map[string]string // by file name
	// unchanged means that every template is the deployed one.
	unchanged bool
}

// prepare returns the templates with the live values that an apply must keep.
// It blocks an item for which such a value is not known.
func (s *session) prepare() *submission {
	sub := &submission{nested: map[string]string{}, unchanged: true}
	sub.body = template.Encode(s.root.document(sub))
	return sub
}

func (l *level) document(sub *submission) value.Value {
	doc := l.declared.Document.Clone()
	for id, it := range l.members {
		if it.member == nil {
			continue
		}
		it.keepLiveValues(doc.Get("Resources", id))
		if it.member.Nested != nil {
			inner := it.nested.document(sub)
			sub.nested[it.member.Nested.File] = template.Encode(inner)
		}
	}
	if l.paths != "" && !doc.Get("Parameters", template.BasePath).Defined() {
		// The parent passes it, and CloudFormation refuses a parameter that a template does not declare.
		doc.Object().Child("Parameters", nil).Set(template.BasePath, value.Record(value.F("Type", value.String("String")), value.F("Default", value.String("."))))
	}
	// A macro may give another result, and question marks may stand for other text.
	if !l.deployed.created() || template.Transformed(doc) || !value.Equal(doc, l.deployed.doc) {
		sub.unchanged = false
	}
	return doc
}

// keepLiveValues writes the held and the accepted values into a resource, since leaving one out would reset it.
func (it *item) keepLiveValues(resource value.Value) {
	kind := catalog.Lookup(it.Type)
	put := func(path value.Path, v value.Value) {
		if !v.Nullish() && !it.level.put(resource.Object().Child("Properties", nil), path, v) {
			it.Blocked = fmt.Sprintf("the live value of %s cannot be kept, because an intrinsic function writes what is around it", path)
		}
	}
	switch {
	case it.live == nil || it.live.gone:
		for _, hold := range it.member.Holds {
			put(hold.Path, hold.Initial)
		}
		return
	case !it.live.model.Defined() && len(it.member.Holds) > 0:
		it.Blocked = fmt.Sprintf("%s is held elsewhere, and its live value cannot be read, so an apply would reset it", it.member.Holds[0].Path)
	case !it.live.model.Defined() && len(it.level.Baseline[it.Name]) > 0 && it.live.nested == nil:
		it.Blocked = "it has accepted values, and its live values cannot be read, so an apply would reset them"
	}
	for _, f := range it.Fields {
		switch {
		case f.Kind != plan.Held && f.Kind != plan.Accepted:
		case kind.Flags(f.Path).Has(schema.WriteOnly):
			it.Blocked = fmt.Sprintf("%s is held elsewhere, and AWS does not return its value, so an apply would reset it", f.Path)
		default:
			if f.Secret {
				it.level.Secrets.Add(f.Live)
			}
			put(f.Path, drift.Writable(kind, f.Path, f.Live))
		}
	}
}

// put stores v at a path of the plan, which leads through properties once their conditions are settled.
func (l *level) put(properties *value.Object, path value.Path, v value.Value) bool {
	if top := path[0].Key; len(path) > 1 && properties.Get(top).Defined() {
		properties.Set(top, l.scope.Choose(properties.Get(top)))
	}
	at := value.Value{Data: properties}
	for i, step := range path {
		if name, _ := template.Intrinsic(at); name != "" {
			return false
		}
		child := v
		if i < len(path)-1 {
			if child = at.At(path[i : i+1]); child.Defined() {
				at = child
				continue
			}
			if child = value.Record(); path[i+1].Element {
				child = value.List()
			}
		}
		if list, ok := at.Data.(*value.Array); ok && step.Element && !at.At(path[i:i+1]).Defined() {
			list.Items = append(list.Items, child)
		} else if !at.Put(path[i:i+1], child) {
			return false
		}
		at = child
	}
	return true
}

// needsBucket says why the templates cannot be sent in the request itself, or "".
func (sub *submission) needsBucket() string {
	switch {
	case len(sub.nested) > 0:
		return "the templates of nested stacks are read from a bucket"
	case len(sub.body) > template.MaxInlineBytes:
		return fmt.Sprintf("the template has %d bytes, and only 51,200 can be sent directly", len(sub.body))
	}
	return ""
}

// upload stores files in the template bucket and returns the address of their folder.
// That is named by their contents, so that a changed template has a new address.
func (s *session) upload(ctx context.Context, files map[string]string) (string, error) {
	names, digest := slices.Sorted(maps.Keys(files)), sha256.New()
	for _, name := range names {
		digest.Write([]byte(name + "\x00" + files[name] + "\x00"))
	}
	folder := fmt.Sprintf("cantor/%s/%x", s.binding.stack, digest.Sum(nil)[:12])
	bucket := s3.NewFromConfig(s.config, func(o *s3.Options) {
		o.UsePathStyle = o.BaseEndpoint != nil
		o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
	})
	for _, name := range names {
		_, err := bucket.PutObject(ctx, &s3.PutObjectInput{
			Bucket: &s.binding.bucket, Key: aws.String(folder + "/" + name), Body: strings.NewReader(files[name]), ContentType: aws.String("application/json"),
		})
		if err != nil {
			return "", fmt.Errorf("upload %s to bucket %s: %s", name, s.binding.bucket, describe(err))
		}
	}
	_, domain := partition(s.config.Region)
	address := url.URL{Scheme: "https", Host: "s3." + s.config.Region + "." + domain, Path: "/" + s.binding.bucket + "/" + folder}
	return address.String(), nil
}

// stackTags returns the stack's own tags with our markers, and whether it has those already.
func (s *session) stackTags() (list []types.Tag, current bool) {
	tags := s.live.tags()
	before := maps.Clone(tags)
	for key, text := range map[string]string{template.ManagedByTag: template.ManagedBy, template.StackTag: s.Owner.Stack, template.EnvTag: s.Owner.Env} {
		if text != "" {
			tags[key] = text
		}
	}
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		if !strings.HasPrefix(key, "aws:") {
			list = append(list, types.Tag{Key: &key, Value: aws.String(tags[key])})
		}
	}
	return list, maps.Equal(tags, before)
}

// capabilities returns what must be acknowledged to deploy the source. A macro or a
// nested template that source does not build may hold anything.
func capabilities(s *template.Stack) []types.Capability {
	var iam, named, expand bool
	var visit func(*template.Stack)
	visit = func(s *template.Stack) {
		if template.Transformed(s.Document) {
			iam, named, expand = true, true, true
		}
		for _, m := range s.Members {
			kind, isIAM := strings.CutPrefix(m.Type, "AWS::IAM::")
			switch {
			case m.Nested != nil:
				visit(m.Nested)
			case m.Type == catalog.StackType || strings.HasSuffix(m.Type, "::MODULE"):
				iam, named, expand = true, true, true
			case isIAM:
				iam = true
				named = named || kind != "Policy" && m.Body.Get(kind+"Name").Defined() || slices.Contains([]string{"RolePolicy", "UserPolicy", "GroupPolicy"}, kind)
			}
		}
	}
	visit(s)
	var list []types.Capability
	if iam {
		list = append(list, types.CapabilityCapabilityIam)
	}
	if named {
		list = append(list, types.CapabilityCapabilityNamedIam)
	}
	if expand {
		list = append(list, types.CapabilityCapabilityAutoExpand)
	}
	return list
}
