package stack

import (
	"cmp"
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

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/aws/catalog"
	"github.com/cantor-iac/cantor/internal/provider/aws/drift"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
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
	doc := cmp.Or(l.declared.Written, l.declared.Document).Clone()
	unrolled := l.declared.Document
	if l.keepsValuesInLoops() { // a loop has no place for the value of one of its resources
		doc = unrolled.Clone()
	}
	for id, it := range l.members {
		if it.member == nil {
			continue
		}
		declaration := cmp.Or(doc.Get("Resources", id), unrolled.Get("Resources", id))
		it.keepLiveValues(declaration)
		it.noteRewrites(declaration.Get("Properties"))
		// One without a file of ours is an artifact, and is uploaded as it is.
		if it.member.Nested != nil && it.member.Nested.File != "" {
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

// keepsValuesInLoops reports whether the template has loops, and an apply has to write an accepted value into it.
func (l *level) keepsValuesInLoops() bool {
	for _, it := range l.members {
		if slices.ContainsFunc(it.Fields, func(f plan.Field) bool { return f.Kind == plan.Accepted }) {
			return l.declared.Written.Defined()
		}
	}
	return false
}

// noteRewrites finds the properties that the stack's template has otherwise.
func (it *item) noteRewrites(properties value.Value) {
	if it.live == nil {
		return
	}
	deployedProperties := it.live.declaration.Get("Properties")
	for _, f := range slices.Concat(properties.Fields(), deployedProperties.Fields()) {
		if !drift.SameAsDeployed(properties.Get(f.Key), deployedProperties.Get(f.Key)) {
			it.rewritten = append(it.rewritten, f.Key)
		}
	}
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
	names := slices.Sorted(maps.Keys(files))
	digest := sha256.New()
	for _, name := range names {
		digest.Write([]byte(name + "\x00" + files[name] + "\x00"))
	}
	folder := fmt.Sprintf("cantor/%s/%x", s.binding.stack, digest.Sum(nil)[:12])
	bucket := s.objects()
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

// capabilities returns what must be acknowledged to deploy the source. A macro or a
// nested template that source does not build may hold anything.
func capabilities(s *template.Stack) []types.Capability {
	var iam, named, expand bool
	var visit func(*template.Stack)
	visit = func(s *template.Stack) {
		if template.Transformed(s.Document) {
			iam = true
			named = true
			expand = true
		}
		for _, m := range s.Members {
			kind, isIAM := strings.CutPrefix(m.Type, "AWS::IAM::")
			switch {
			case m.Nested != nil:
				visit(m.Nested)
			case m.Type == catalog.StackType || strings.HasSuffix(m.Type, "::MODULE"):
				iam = true
				named = true
				expand = true
			case isIAM:
				iam = true
				// An AWS::IAM::Policy must have a name, which does not count as a custom one.
				customName := kind != "Policy" && m.Body.Get(kind+"Name").Defined()
				alwaysNamed := slices.Contains([]string{"RolePolicy", "UserPolicy", "GroupPolicy"}, kind)
				named = named || customName || alwaysNamed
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
