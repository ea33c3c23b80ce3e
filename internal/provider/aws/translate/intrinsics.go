package translate

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon/importing"
	"github.com/cantor-iac/cantor/internal/lexicon/importing/ts"
	"github.com/cantor-iac/cantor/internal/provider/aws/catalog"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

func isIntrinsic(v value.Value) bool {
	function, _ := template.Intrinsic(v)
	return function != "" && !template.IsLoop(function)
}

// intrinsic writes a call of an intrinsic function. One that no export gives back exactly stays an object.
func (t *translator) intrinsic(v value.Value) (ts.Expr, bool) {
	if d := t.find(v.Get("Condition").Str(), "Conditions"); t.inCondition && len(v.Fields()) == 1 && d.Use() {
		return ts.Code(d.Name), true
	}
	if !isIntrinsic(v) {
		return ts.Expr{}, false
	}
	function, argument := template.Intrinsic(v)
	return t.Whole(func() ts.Expr {
		if e, ok := t.call(strings.TrimPrefix(function, "Fn::"), argument); ok && function != "Fn::Ref" {
			return e
		}
		t.Cast(v)
		return ts.Object(ts.Field(function, t.data(argument)))
	}), true
}

// find returns the declaration of a logical ID in one of sections, or nil.
func (t *translator) find(id string, sections ...string) *importing.Declaration {
	for _, section := range sections {
		if d := t.declared[[2]string{section, id}]; d != nil {
			return d
		}
	}
	return nil
}

// name writes a logical ID as the constant that it stands for, if there is one.
func (t *translator) name(id value.Value, sections ...string) ts.Expr {
	if d := t.find(id.Str(), sections...); d.Use() {
		return ts.Code(d.Name)
	}
	return t.data(id)
}

func (t *translator) call(function string, argument value.Value) (ts.Expr, bool) {
	items := argument.Items()
	arity := map[string][2]int{
		"If":               {3, 3},
		"Join":             {2, 2},
		"Select":           {2, 2},
		"Split":            {2, 2},
		"Cidr":             {3, 3},
		"FindInMap":        {3, 4},
		"Equals":           {2, 2},
		"Not":              {1, 1},
		"And":              {2, 10},
		"Or":               {2, 10},
		"GetAtt":           {2, 2},
		"Contains":         {2, 2},
		"EachMemberEquals": {2, 2},
		"EachMemberIn":     {2, 2},
		"ValueOf":          {2, 2},
		"ValueOfAll":       {2, 2},
	}[function]
	switch {
	case function == "Ref" && argument.Kind() == value.KindString:
		if code := t.valueOf(argument.Str()); code != "" {
			return ts.Code(code), true
		}
		return ts.Call(t.Import("Ref"), ts.Text(argument.Str())), true
	case function == "Sub" && argument.Kind() == value.KindString && !t.Withheld(argument):
		return t.sub(argument.Str()), true
	case function == "Sub" && len(items) == 2 && items[0].Kind() == value.KindString:
		return ts.Call(t.Import("Sub"), t.data(items[0]), t.data(items[1])), true
	case function == "GetAZs" && argument.Data == "":
		return ts.Call(t.Import(function)), true
	case function == "Base64" || function == "GetAZs" || function == "ImportValue":
		return ts.Call(t.Import(function), t.data(argument)), true
	case slices.Contains([]string{"Length", "ToJsonString", "Transform", "RefAll", "GetStackOutput"}, function):
		return ts.Call(t.Import("Fn")+"."+function, t.data(argument)), true
	case len(items) == 0 || len(items) < arity[0] || len(items) > arity[1]:
		return ts.Expr{}, false
	}
	if function == "GetAtt" {
		if code := t.attribute(items[0].Str(), items[1].Str()); code != "" {
			return ts.Code(code), true
		}
	}
	args := []ts.Expr{t.name(items[0], map[string]string{
		"If":        "Conditions",
		"FindInMap": "Mappings",
		"GetAtt":    "Resources",
		"ValueOf":   "Parameters",
	}[function])}
	for _, item := range items[1:] {
		args = append(args, t.data(item))
	}
	// Select by itself would write a number as text.
	if slices.Contains([]string{
		"And", "Or", "Contains", "EachMemberEquals", "EachMemberIn", "ValueOf", "ValueOfAll",
	}, function) ||
		function == "Select" && items[0].Kind() == value.KindNumber {
		return ts.Call(t.Import("Fn")+"."+function, args...), true
	}
	return ts.Call(t.Import(function), args...), true
}

// valueOf returns the source for a Ref of id, or "" if there is nothing to refer to.
func (t *translator) valueOf(id string) string {
	if pseudo, ok := strings.CutPrefix(id, "AWS::"); ok && slices.Contains(template.PseudoParameters(), pseudo) {
		return t.Import("AWS") + "." + pseudo
	}
	if d := t.find(id, "Parameters", "Resources"); d.Use() {
		return t.Import("Ref") + "(" + d.Name + ")"
	}
	return ""
}

// attribute returns the source for an attribute of a resource, or "" if its class has no such member.
func (t *translator) attribute(id, name string) string {
	typeName := t.doc.Get("Resources", id, "Type").Str()
	member := strings.ReplaceAll(name, ".", "_")
	has := slices.Contains(t.attributes[typeName], entity.Attribute{Member: member, Name: name})
	if class, ok := catalog.ClassOf(typeName); ok {
		has = has && slices.Contains(class.Members, member) && catalog.AttributeName(member) == name
	}
	if d := t.find(id, "Resources"); has && d.Use() {
		return d.Name + "." + member
	}
	return ""
}

func (t *translator) sub(text string) ts.Expr {
	var code strings.Builder
	written := 0
	for at := 0; ; {
		before, rest, opened := strings.Cut(text[at:], "${")
		name, _, closed := strings.Cut(rest, "}")
		if !opened || !closed {
			break
		}
		start := at + len(before)
		at = start + len("${"+name+"}")
		reference := t.valueOf(name)
		if id, attribute, dotted := strings.Cut(name, "."); dotted {
			reference = t.attribute(id, attribute)
		}
		if reference != "" {
			code.WriteString(ts.TemplateText(text[written:start]) + "${" + reference + "}")
			written = at
		}
	}
	return ts.Code(t.Import("Sub") + "`" + code.String() + ts.TemplateText(text[written:]) + "`")
}
