package aws

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/provider/aws/asset"
	"github.com/cantor-iac/cantor/internal/provider/aws/catalog"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

// A slot is a property that takes something in S3, for which source may give a local path or an asset.
type slot struct {
	property string
	// bucket and key name the fields of its value. Without them it is an s3:// address.
	bucket, key string
	content     slotContent
}

type slotContent uint8

const (
	aFile slotContent = iota
	aZip
	aTemplate
)

// slots are those that `aws cloudformation package` and SAM fill in, by type without AWS::.
var slots = map[string][]slot{
	"ApiGateway::RestApi":                  {{"BodyS3Location", "Bucket", "Key", aFile}},
	"ApiGatewayV2::Api":                    {{"BodyS3Location", "Bucket", "Key", aFile}},
	"AppSync::FunctionConfiguration":       resolverSlots,
	"AppSync::GraphQLSchema":               {{property: "DefinitionS3Location"}},
	"AppSync::Resolver":                    resolverSlots,
	"CloudFormation::Stack":                {{property: "TemplateURL", content: aTemplate}},
	"CodeCommit::Repository":               {{"Code.S3", "Bucket", "Key", aZip}},
	"ElasticBeanstalk::ApplicationVersion": {{"SourceBundle", "S3Bucket", "S3Key", aZip}},
	"Glue::Job":                            {{property: "Command.ScriptLocation"}},
	"Lambda::Function":                     {{"Code", "S3Bucket", "S3Key", aZip}},
	"Lambda::LayerVersion":                 {{"Content", "S3Bucket", "S3Key", aZip}},
	"Serverless::Api":                      {{property: "DefinitionUri"}},
	"Serverless::Application":              {{property: "Location", content: aTemplate}},
	"Serverless::Function":                 {{property: "CodeUri", content: aZip}},
	"Serverless::HttpApi":                  {{property: "DefinitionUri"}},
	"Serverless::LayerVersion":             {{property: "ContentUri", content: aZip}},
	"Serverless::StateMachine":             {{property: "DefinitionUri"}},
	"StepFunctions::StateMachine":          {{"DefinitionS3Location", "Bucket", "Key", aFile}},
}

var resolverSlots = []slot{{property: "RequestMappingTemplateS3Location"}, {property: "ResponseMappingTemplateS3Location"}, {property: "CodeS3Location"}}

// assetKey holds the path of an asset() until it is packed.
const assetKey = "cantor:asset"

func newAsset(args entity.Args) (value.Value, error) {
	if args.At(0).Str() == "" {
		return value.Value{}, errors.New("asset takes the path of a folder or a file")
	}
	onDisk := filepath.Join(filepath.Dir(args.Span.File.Path), filepath.FromSlash(args.At(0).Str()))
	if filepath.IsAbs(args.At(0).Str()) {
		onDisk = args.At(0).Str()
	}
	return intrinsic(assetKey, args, []value.Value{value.String(onDisk)}), nil
}

// A packer replaces the local paths of one template with where their content will be uploaded.
type packer struct {
	*lexicon.Context
	out   *lexicon.Output
	found *source.Diagnostics
	// file is the template's, if it was loaded from one, and around those of the stacks that it is nested in.
	file   *source.File
	around []string

	artifacts *[]*template.Artifact
}

func (p packer) pack(s *template.Stack) {
	// SAM gives each resource what Globals has for its type, unless it has its own.
	unpackedGlobals := map[string]string{}
	for _, f := range s.Document.Get("Globals").Fields() {
		for _, at := range slots["Serverless::"+f.Key] {
			unpackedGlobals["AWS::Serverless::"+f.Key] = p.fill(f.Value, at, nil)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(s.Members)) {
		m := s.Members[id]
		for _, at := range slots[strings.TrimPrefix(m.Type, "AWS::")] {
			m.Unpacked = cmp.Or(m.Unpacked, p.fill(m.Body, at, m))
			if !m.Body.Get(at.property).Defined() {
				m.Unpacked = cmp.Or(m.Unpacked, unpackedGlobals[m.Type])
			}
		}
		for path, leaf := range m.Body.Leaves() {
			if path.Last() == assetKey {
				p.found.Errorf(leaf.Span().Or(m.Span), "%s: an asset cannot be used for %s", m.Name, path[:len(path)-1]).
					WithHint("it goes where code or a definition is read from S3, such as a function's Code or a layer's Content")
			}
		}
	}
}

// fill packs what a slot names, if that is local. It returns why a plan cannot go ahead, or "". m may be nil.
func (p packer) fill(properties value.Value, at slot, m *template.Member) (obstacle string) {
	path := value.Keys(strings.Split(at.property, ".")...)
	written := properties.At(path)
	site := written.Span()
	if m != nil {
		site = site.Or(m.Span)
	}
	onDisk, isAsset := written.Get(assetKey).Str(), true
	if onDisk == "" {
		onDisk, isAsset = p.localPath(written, site), false
	}
	if onDisk == "" {
		return ""
	}
	name := p.show(onDisk)
	bucket := p.Profile("aws").Get("templateBucket").Str()
	if bucket == "" {
		obstacle = fmt.Sprintf("%s has to be uploaded: set aws.profiles.%s.templateBucket", name, cmp.Or(p.Env, "<env>"))
		if !isAsset {
			p.leave(m, path, onDisk, at.content)
			return obstacle // another tool may yet package the template
		}
		p.found.Warningf(site, "%s; the build holds a placeholder", obstacle)
		bucket = "template-bucket-is-not-set"
	}
	artifact, err := p.read(onDisk, at.content, m)
	switch {
	case errors.Is(err, fs.ErrNotExist) && !isAsset:
		p.found.Warningf(site, "%s cannot be packed: %v", at.property, err)
		return fmt.Sprintf("%s cannot be packed: %v", at.property, err)
	case err != nil:
		p.found.Errorf(site, "%s cannot be packed: %v", name, err)
		artifact = &template.Artifact{Key: "unread"}
	case !slices.ContainsFunc(*p.artifacts, func(other *template.Artifact) bool { return other.Key == artifact.Key }):
		artifact.Name = name
		*p.artifacts = append(*p.artifacts, artifact)
	}
	properties.Put(path, entity.Stamp(at.address(bucket, artifact.Key), value.Share(value.Outside(site, "the content of "+name, source.Span{}))))
	return obstacle
}

// leave notes on m, which may be nil, a path that is not packed. Text that names no file is still a mistake.
func (p packer) leave(m *template.Member, path value.Path, onDisk string, content slotContent) {
	if _, err := os.Stat(onDisk); err != nil || m == nil {
		return
	}
	m.Local = append(m.Local, path)
	if content != aTemplate || !asset.Within(p.boundary(), onDisk) {
		return
	}
	if file, err := source.Read(onDisk, p.show(onDisk)); err == nil {
		m.Deploys, _ = template.Parse(file) // what is wrong with it is said when it is packed
	}
}

func (at slot) address(bucket, key string) value.Value {
	switch {
	case at.content == aTemplate:
		return template.Call("Fn::Sub", value.String("https://s3.${AWS::Region}.${AWS::URLSuffix}/"+bucket+"/"+key))
	case at.bucket == "":
		return value.String("s3://" + bucket + "/" + key)
	}
	return value.Record(value.F(at.bucket, value.String(bucket)), value.F(at.key, value.String(key)))
}

// localPath returns the file that a text names, from the file that it is written in, or "" if it is no path.
func (p packer) localPath(v value.Value, site source.Span) string {
	text := v.Str()
	from := cmp.Or(p.file, site.File)
	if text == "" || strings.Contains(text, "://") || template.IsDynamic(text) || entity.HasPlaceholder(text) || from == nil {
		return ""
	}
	if filepath.IsAbs(text) {
		return text
	}
	onDisk, _ := filepath.Abs(filepath.Join(filepath.Dir(from.Path), filepath.FromSlash(text))) // it fails only without a working folder
	return onDisk
}

func (p packer) show(onDisk string) string {
	if relative, err := filepath.Rel(p.Dir, onDisk); err == nil {
		return filepath.ToSlash(relative)
	}
	return onDisk
}

// boundary is the repository or, for a template from elsewhere, that template's folder.
func (p packer) boundary() string {
	if len(p.around) > 0 && !asset.Within(p.Repository, p.around[0]) {
		return filepath.Dir(p.around[0])
	}
	return p.Repository
}

func (p packer) read(onDisk string, content slotContent, m *template.Member) (*template.Artifact, error) {
	files, err := asset.Read(onDisk, p.boundary(), asset.MaxCodeBytes)
	if err != nil {
		return nil, err
	}
	extension := strings.ToLower(filepath.Ext(onDisk))
	isOneFile := len(files) == 1 && files[0].Name == filepath.Base(onDisk)
	isPacked := isOneFile && (extension == ".zip" || extension == ".jar")
	bytes := func() ([]byte, error) { return files[0].Data, nil }
	switch {
	case content == aZip:
		extension = ".zip"
		if !isPacked {
			bytes = func() ([]byte, error) { return asset.Zip(files) }
		}
	case !isOneFile:
		return nil, errors.New("it must be a file")
	case content == aTemplate:
		nested, err := p.nested(&source.File{Name: p.show(onDisk), Path: onDisk, Text: string(files[0].Data)}, m)
		if err != nil {
			return nil, err
		}
		files[0].Data = []byte(template.Encode(nested))
		extension = ".json"
	}
	stack := cmp.Or(p.Profile("aws").Get("stack").Str(), p.Env, "default")
	return &template.Artifact{Key: "cantor/" + stack + "/" + asset.Hash(files) + extension, Content: bytes}, nil
}

// nested loads and packs the template of a nested stack, whose resources then take part in the plan.
func (p packer) nested(file *source.File, parent *template.Member) (value.Value, error) {
	if slices.Contains(p.around, file.Path) {
		return value.Value{}, errors.New("the nested stack contains itself")
	}
	inner := p
	if parent.Type != catalog.StackType {
		inner.out = &lexicon.Output{} // it is a macro that makes the stack, so the plan does not look inside
	}
	s := inner.load(file, parent.Name+"/", parent.Path+"/")
	if s == nil {
		return value.Value{}, errors.New("it is no template")
	}
	for _, m := range s.Members {
		parent.Unpacked = cmp.Or(parent.Unpacked, m.Unpacked)
	}
	if parent.Deploys = s.Document; parent.Type == catalog.StackType {
		parent.Nested = s
	}
	return s.Document, nil
}
