package stack

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon/importing"
	"github.com/cantor-iac/cantor/internal/provider/aws/catalog"
	"github.com/cantor-iac/cantor/internal/provider/aws/drift"
	"github.com/cantor-iac/cantor/internal/support/bounded"
)

// usualTypes are searched for resources in no stack, unless types are named. Each listing costs a request or more.
var usualTypes = []string{
	"AWS::DynamoDB::Table", "AWS::ECR::Repository", "AWS::IAM::Role", "AWS::Lambda::Function", "AWS::Logs::LogGroup",
	"AWS::S3::Bucket", "AWS::SNS::Topic", "AWS::SQS::Queue",
}

func shortType(typeName string) string { return typeName[strings.LastIndexByte(typeName, ':')+1:] }

func typesToSearch(r *importing.Request) []string {
	if len(r.Types) == 0 {
		return usualTypes
	}
	var names []string
	for name := range catalog.TypeNames() {
		// A short name such as Table fits a dozen services, so it stands for the usual one.
		if r.WantsType(name) || (r.WantsType(shortType(name)) && slices.Contains(usualTypes, name)) {
			names = append(names, name)
		}
	}
	return names
}

// addLoose declares in doc the selected resources that are in no stack, and returns their number.
func (c *client) addLoose(ctx context.Context, r *importing.Request, doc value.Value) (int, error) {
	var candidates []*resource
	for _, typeName := range typesToSearch(r) {
		identifiers, err := c.identifiers(ctx, typeName)
		if err != nil {
			r.Warn("%s is not searched for resources in no stack: %s", typeName, describe(err))
		}
		for _, id := range identifiers {
			if r.WantsName(id, nameIn(id)) {
				candidates = append(candidates, &resource{kind: catalog.Lookup(typeName), physicalID: id})
			}
		}
	}
	if len(candidates) == 0 {
		return 0, nil
	}
	stacked, err := c.stackedResources(ctx)
	if err != nil {
		return 0, fmt.Errorf("which resources are in a stack is not known: %s", describe(err))
	}
	candidates = slices.DeleteFunc(candidates, func(found *resource) bool {
		return stacked[[2]string{found.kind.Name, found.physicalID}] || stacked[[2]string{found.kind.Name, nameIn(found.physicalID)}]
	})
	bounded.Each(candidates, parallelism, func(_ int, found *resource) {
		c.readModel(ctx, reading{resource: found, identifiers: []string{found.physicalID}, certain: true})
	})
	added := 0
	resources := doc.Object().Child("Resources", nil)
	for _, found := range candidates {
		if found.unread != nil {
			r.Warn("%s %s is left out: %s", found.kind.Name, found.physicalID, found.unread.detail)
		}
		if path := found.model.Get("Path").Str(); !found.model.Defined() || strings.HasPrefix(path, "/aws-service-role/") || strings.HasPrefix(path, "/aws-reserved/") {
			continue // AWS's own roles cannot be managed
		}
		resources.Set(freeID(resources, found), found.asDeclared())
		added++
	}
	return added, nil
}

func nameIn(identifier string) string { return identifier[strings.LastIndexAny(identifier, ":/")+1:] }

// asDeclared returns a declaration that gives the resource as it is, and keeps it when it leaves the stack.
func (r *resource) asDeclared() value.Value {
	properties := drift.Declarable(r.kind, r.physicalID, r.model)
	dropMarkers(properties)
	declaration := value.Record(value.F("Type", value.String(r.kind.Name)), value.F("DeletionPolicy", value.String("Retain")), value.F("Properties", properties))
	if declaredIdentifier(r.kind, properties) != r.physicalID {
		declaration.Put(value.Keys("Metadata", "cantor", "import"), value.String(r.physicalID))
	}
	return declaration
}

// freeID makes a logical ID of a resource's name and type: app-files gives appFilesBucket.
func freeID(taken *value.Object, r *resource) string {
	words := strings.FieldsFunc(nameIn(r.physicalID), func(c rune) bool { return c > unicode.MaxASCII || (!unicode.IsLetter(c) && !unicode.IsDigit(c)) })
	base := ""
	for _, word := range append(words, shortType(r.kind.Name)) {
		if base != "" {
			word = strings.ToUpper(word[:1]) + word[1:]
		}
		base += word
	}
	if unicode.IsDigit(rune(base[0])) {
		base = "r" + base
	}
	id := base
	for n := 2; taken.Get(id).Defined(); n++ {
		id = fmt.Sprint(base, n)
	}
	return id
}

// stackedResources returns the type and physical ID of all that the region's stacks hold.
func (c *client) stackedResources(ctx context.Context) (map[[2]string]bool, error) {
	stacks, err := c.allStacks(ctx)
	stacked := map[[2]string]bool{}
	var mu sync.Mutex
	bounded.Each(stacks, parallelism, func(_ int, s types.Stack) {
		members, failure := c.listMembers(ctx, s)
		mu.Lock()
		defer mu.Unlock()
		err = cmp.Or(err, failure)
		for _, m := range members {
			stacked[[2]string{aws.ToString(m.ResourceType), aws.ToString(m.PhysicalResourceId)}] = true
		}
	})
	return stacked, err
}

func (c *client) allStacks(ctx context.Context) (all []types.Stack, err error) {
	err = eachPage(func(token *string) (*string, error) {
		out, err := call(ctx, c.stackPace, c.stacks.DescribeStacks, &cloudformation.DescribeStacksInput{NextToken: token})
		if err != nil {
			return nil, err
		}
		all = append(all, out.Stacks...)
		return out.NextToken, nil
	})
	return all, err
}
