package typings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/syntax"
)

// A jsonText is JSON with comments and trailing commas, which makes it an expression of TypeScript.
type jsonText struct{ text string }

const lead = "export default "

func (j *jsonText) parse() (*syntax.ObjectLit, error) {
	m, err := syntax.Parse(&source.File{Name: ConfigName, Text: lead + j.text})
	if err != nil {
		return nil, fmt.Errorf("cannot add the paths: %s", err.Error())
	}
	if export, ok := m.Body[0].(*syntax.ExportDefault); ok && len(m.Body) == 1 {
		if object, ok := export.X.(*syntax.ObjectLit); ok {
			return object, nil
		}
	}
	return nil, fmt.Errorf("%s must hold one object", ConfigName)
}

// find returns the last property of that name, which is the one that counts.
func find(object *syntax.ObjectLit, name string) syntax.Expr {
	for _, p := range slices.Backward(object.Props) {
		if p.Key == name {
			return p.Value
		}
	}
	return nil
}

// set makes text the value at path, and adds the objects on the way that are missing.
func (j *jsonText) set(path []string, text string) error {
	object, err := j.parse()
	if err != nil {
		return err
	}
	for depth, name := range path {
		found := find(object, name)
		last := depth == len(path)-1
		switch inner, isObject := found.(*syntax.ObjectLit); {
		case found == nil && last:
			j.append(object, depth+1, quote(name)+": "+text)
		case found == nil:
			j.append(object, depth+1, quote(name)+": {}")
			return j.set(path, text)
		case last:
			// A value that differs only in its spacing is left as the user has it.
			span := found.Pos()
			if strings.Join(strings.Fields(span.Text()), "") != strings.ReplaceAll(text, " ", "") {
				j.replace(span.Start, span.End, text)
			}
		case !isObject:
			return fmt.Errorf("%s:%d: %s must be an object", ConfigName, found.Pos().Position().Line, name)
		default:
			object = inner
		}
	}
	return nil
}

func (j *jsonText) replace(start, end int32, text string) {
	j.text = j.text[:int(start)-len(lead)] + text + j.text[int(end)-len(lead):]
}

// append adds a last property to an object, after any comments in it.
func (j *jsonText) append(object *syntax.ObjectLit, depth int, property string) {
	newline := "\n"
	if strings.Contains(j.text, "\r\n") {
		newline = "\r\n"
	}
	whole := object.File.Text
	end := int32(len(strings.TrimRight(whole[:object.End-1], " \t\r\n")))
	j.replace(end, object.End-1, newline+strings.Repeat("  ", depth)+property+newline+strings.Repeat("  ", depth-1))
	if len(object.Props) == 0 {
		return
	}
	// What follows the last value is a comma, if the object parses with another property after it.
	if _, err := j.parse(); err != nil {
		after := object.Props[len(object.Props)-1].End
		j.replace(after, after, ",")
	}
}
