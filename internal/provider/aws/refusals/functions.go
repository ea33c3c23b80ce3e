package refusals

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

// listFunctions may give a list.
var listFunctions = []string{"Ref", "Fn::GetAtt", "Fn::GetAZs", "Fn::Split", "Fn::Cidr", "Fn::FindInMap", "Fn::If", "Fn::Select", "Fn::Transform"}

func mayBeList(v value.Value) bool {
	function, _ := template.Intrinsic(v)
	return v.Kind() == value.KindArray || slices.Contains(listFunctions, function)
}

func mayBeText(v value.Value) bool {
	function, _ := template.Intrinsic(v)
	onlyLists := slices.Contains([]string{"Fn::GetAZs", "Fn::Split", "Fn::Cidr"}, function)
	if v.Scalar() {
		return !v.Nullish()
	}
	return function != "" && !onlyLists
}

// functions checks the arguments of every intrinsic function in v.
func (c *checker) functions(v value.Value) {
	for _, item := range v.Items() {
		c.functions(item)
	}
	for _, f := range v.Fields() {
		if len(v.Fields()) == 1 {
			if takes := c.misuse(f.Key, f.Value); takes != "" {
				c.Field(v, f.Key, "takes %s", takes)
			}
		}
		if !template.IsLoop(f.Key) && f.Key != "Fn::Sub" {
			c.functions(f.Value)
			c.unsubstituted(v, f)
		}
	}
}

// misuse returns what a function takes, if argument is not that.
func (c *checker) misuse(function string, argument value.Value) string {
	if argument.Get("Fn::Transform").Defined() {
		return ""
	}
	items := argument.Items()
	var fits bool
	takes := ""
	switch function {
	case "Ref":
		fits = argument.Kind() == value.KindString || c.macros
		takes = "the name of a resource or a parameter"
	case "Fn::If":
		isNamed := c.macros || argument.At(value.Path{}.Index(0)).Scalar()
		fits = len(items) == 3 && isNamed
		takes = "the name of a condition and two values"
	case "Fn::Join":
		fits = len(items) == 2 && items[0].Scalar() && mayBeList(items[1])
		takes = "a delimiter and a list"
	case "Fn::Split":
		fits = len(items) == 2 && items[0].Scalar() && mayBeText(items[1])
		takes = "a delimiter and text"
	case "Fn::Select":
		fits = len(items) == 2 && mayBeList(items[1]) && selectable(items[0], items[1])
		takes = "a list, after an index within it"
	case "Fn::Base64", "Fn::ImportValue":
		fits = mayBeText(argument)
		takes = "text"
	case "Fn::GetAZs":
		isRegion := argument.Scalar() && !zoneName().MatchString(argument.Str())
		fits = isRegion || argument.Get("Ref").Defined() || c.macros
		takes = "a region, or the empty string"
	case "Fn::Cidr":
		fits = len(items) == 2 || len(items) == 3
		takes = "a range of addresses, a count and a number of bits"
	case "Fn::Sub":
		hasVariables := len(items) == 2 && items[1].Object() != nil
		fits = argument.Kind() == value.KindString || hasVariables || c.macros
		takes = "text, or text and an object of variables"
	case "Fn::GetAtt":
		fits = strings.Contains(argument.Str(), ".") || len(items) >= 2 || c.macros
		takes = "a resource and an attribute"
	case "Fn::GetStackOutput":
		fits = argument.Get("StackName").Defined() && argument.Get("OutputName").Defined()
		takes = "a StackName and an OutputName"
	case "Fn::FindInMap":
		found := len(items) == 3 && c.mapped(items)
		fits = found || len(items) == 4 // the fourth is a default
		takes = "a mapping and two keys that it has"
	}
	if fits {
		return ""
	}
	return takes
}

var zoneName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`-\d[a-z]$`) })

func selectable(index, list value.Value) bool {
	if index.Container() {
		return true
	}
	n, known := number(index)
	pastEnd := list.Kind() == value.KindArray && int(n) >= len(list.Items())
	return known && n >= 0 && !pastEnd
}

// mapped is false only if the keys that are written out lead nowhere.
func (c *checker) mapped(keys []value.Value) bool {
	level := c.doc.Get("Mappings", keys[0].Str())
	if !level.Defined() || c.macros {
		return true // the check of references reports a missing mapping
	}
	for _, key := range keys[1:] {
		if !key.Scalar() {
			return true
		}
		level = level.Get(key.Text())
	}
	return level.Defined()
}

var variable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{([A-Za-z0-9]+|AWS::\w+)(\.[\w.]+)?\}`) })

// ownVariables are the properties whose text has ${…} of its own.
var ownVariables = []string{"TemplateBody", "DefinitionString", "ZipFile", "InlineCode", "UserData", "Fn::Base64", "BuildSpec", "Content"}

// unsubstituted reports text that names one of the template's values as Fn::Sub would, outside of one.
func (c *checker) unsubstituted(holder value.Value, f value.Field) {
	if !strings.Contains(f.Value.Str(), "${") || c.macros || slices.Contains(ownVariables, f.Key) || strings.Contains(f.Value.Str(), "\n") {
		return
	}
	for _, m := range variable().FindAllStringSubmatch(f.Value.Str(), -1) {
		name := m[1]
		if strings.HasPrefix(name, "AWS::") || c.doc.Get("Parameters", name).Defined() || c.doc.Get("Resources", name).Defined() {
			c.Field(holder, f.Key, "holds ${%s}, which is filled in only within Fn::Sub", name)
			return
		}
	}
}

// condition checks an entry of Conditions, or a part of one.
func (c *checker) condition(v value.Value) {
	function, argument := template.Intrinsic(v)
	items := argument.Items()
	var fits bool
	switch function {
	case "Fn::And", "Fn::Or":
		fits = len(items) >= 2 && len(items) <= 10
	case "Fn::Not":
		fits = len(items) == 1
	case "Fn::Equals":
		if len(items) != 2 || !mayBeText(items[0]) || !mayBeText(items[1]) {
			c.Field(v, function, "takes two texts")
		} else if strings.Contains(argument.JSON(), `"Fn::ImportValue"`) || strings.Contains(argument.JSON(), `"Fn::GetAtt"`) {
			c.Field(v, function, "cannot read a resource or an export: conditions are settled first")
		}
		c.functions(argument)
		return
	default:
		namesAnother := len(v.Fields()) == 1 && v.Get("Condition").Defined()
		if !namesAnother && !is(v, "true", "false") && !c.macros {
			c.In(v, "is no condition: write Fn::Equals, Fn::And, Fn::Or, Fn::Not or Condition")
		}
		return
	}
	if !fits {
		c.Field(v, function, "takes a list of conditions: one for Fn::Not, else 2 to 10")
	}
	for _, item := range items {
		c.condition(item)
	}
}
