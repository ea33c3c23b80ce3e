// Package syntax parses TypeScript into a tree whose spans are exact to the byte.
//
// Type syntax is read and dropped: x as T, x!, x satisfies T, <T>x and (x) all
// give x itself, with x's own span, and declarations that exist only for the
// type checker leave no statement. What cantor cannot interpret, such as await
// or a namespace, becomes an [Unsupported] node, so that it is an error only
// where evaluation reaches it.
package syntax

import (
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A Node is a piece of the tree. All nodes are pointers.
type Node interface{ Pos() source.Span }

// An Expr is an expression.
type Expr interface {
	Node
	expr()
}

// A Stmt is a statement or a declaration.
type Stmt interface {
	Node
	stmt()
}

// A Pattern receives a value: [Ident], [ArrayPattern], [ObjectPattern] or
// [DefaultPattern], and in an assignment also [Member] or [Index].
type Pattern interface {
	Node
	pattern()
}

// A Module is one parsed file.
type Module struct {
	source.Span
	Body     []Stmt
	Comments []source.Span // in order, with their delimiters
}

// Expressions.
type (
	// An Ident is a name. undefined, NaN and Infinity are names too.
	Ident struct {
		source.Span
		Name string
	}

	// A StringLit is a quoted string; its span includes the quotes.
	StringLit struct {
		source.Span
		Value string
		Made
	}

	// A NumberLit is a number without a sign.
	NumberLit struct {
		source.Span
		Value float64
		Made
	}

	// A BoolLit is true or false.
	BoolLit struct {
		source.Span
		Value bool
	}

	// A NullLit is null.
	NullLit struct{ source.Span }

	// A RegexpLit is /Pattern/Flags.
	RegexpLit struct {
		source.Span
		Pattern, Flags string
	}

	// A TemplateLit is `a${b}c`. It has one more text than expressions.
	TemplateLit struct {
		source.Span
		Tag   Expr // nil if untagged
		Texts []TemplateText
		Exprs []Expr
	}

	// An ArrayLit is [a, , ...b].
	ArrayLit struct {
		source.Span
		Elems []Expr // nil for a hole; may be *Spread
		Made
	}

	// An ObjectLit is {a: b}.
	ObjectLit struct {
		source.Span
		Props []Property
		Made
	}

	// Data is an object or array of literals, already evaluated. Only [ParseToRun] makes it.
	Data struct {
		source.Span
		Value value.Value
	}

	// A Spread is ...X among elements or arguments.
	Spread struct {
		source.Span
		X Expr
	}

	// A Function is a function expression, an arrow, a method or an accessor.
	Function struct {
		source.Span
		Name   *Ident    // nil if anonymous, and for methods
		Params []Pattern // without the rest parameter and a this parameter
		Rest   Pattern   // nil if there is none
		Body   *Block    // nil if Result is set
		Result Expr      // the body of x => expression
		Arrow  bool
		// Hoisted is where an interpreter keeps the names that the body declares with var.
		Hoisted []string
		// ParamProps are the constructor parameters that also declare fields.
		ParamProps []*Ident
		// Unsupported is set on async functions and generators: calling one is an error.
		Unsupported *Unsupported
	}

	// A Class is a class expression, or the content of a [ClassDecl].
	Class struct {
		source.Span
		Name    *Ident // nil if anonymous
		Extends Expr   // nil if there is none
		Members []ClassMember
		// Unsupported is set if the class uses a decorator: defining it is an error.
		Unsupported *Unsupported
	}

	// This is the keyword this.
	This struct{ source.Span }

	// Super is the keyword super, as a callee or the object of a member.
	Super struct{ source.Span }

	// A Member is X.Name or X?.Name. A private name keeps its #.
	Member struct {
		source.Span
		X        Expr
		Name     string
		NameSpan source.Span
		Optional bool
	}

	// An Index is X[Index] or X?.[Index].
	Index struct {
		source.Span
		X, Index Expr
		Optional bool
	}

	// A Call is Callee(Args) or Callee?.(Args).
	Call struct {
		source.Span
		Callee   Expr
		Args     []Expr // may be *Spread
		Optional bool
	}

	// A New is new Callee(Args).
	New struct {
		source.Span
		Callee Expr
		Args   []Expr // may be *Spread
	}

	// A Chain bounds an optional chain: when an Optional link within X meets
	// null or undefined, the whole Chain is undefined.
	Chain struct {
		source.Span
		X Expr
	}

	// A Unary is Op X, for Neg, Plus, Not, BitNot, Typeof, Void and Delete.
	Unary struct {
		source.Span
		Op Op
		X  Expr
	}

	// An Update is ++ or --.
	Update struct {
		source.Span
		Op     Op // Inc or Dec
		Prefix bool
		Target Expr // *Ident, *Member or *Index
	}

	// A Binary is X Op Y, including And, Or, Nullish and Comma. In #a in b, X
	// is the string "#a".
	Binary struct {
		source.Span
		Op   Op
		X, Y Expr
	}

	// An Assign is Target = Value, or Target Op= Value.
	Assign struct {
		source.Span
		Op     Op // Set for a plain =, else the binary operator
		Target Pattern
		Value  Expr
	}

	// A Conditional is Test ? Then : Else.
	Conditional struct {
		source.Span
		Test, Then, Else Expr
	}

	// Unsupported is an expression or statement that cantor does not interpret.
	Unsupported struct {
		source.Span
		Construct string // reads as the subject of "is not supported"
		Hint      string // what to write instead
	}
)

// A TemplateText is a stretch of a template between its delimiters, which the
// span leaves out. Line ends are LF in both forms.
type TemplateText struct {
	source.Span
	Cooked, Raw string
}

// A MemberKind says what a member of an object literal or a class is.
type MemberKind uint8

// Kinds of member. Those from Method to Constructor have a *Function value.
const (
	Field       MemberKind = iota // key: value, or a class field
	Shorthand                     // {key}; the value is an *Ident
	SpreadProp                    // {...value}
	Method                        // key() {}
	Getter                        // get key() {}
	Setter                        // set key(v) {}
	Constructor                   // constructor() {}
	StaticBlock                   // static {}; the value is a *Function without parameters
)

// A Property is one member of an object literal.
type Property struct {
	source.Span
	KeySpan  source.Span // with its quotes or brackets
	Key      string      // unless Computed is set
	Computed Expr        // [key]; also a numeric key, as a *NumberLit
	Value    Expr
	Kind     MemberKind
}

// A ClassMember is one member of a class. A field without an initializer has a nil Value.
type ClassMember struct {
	Property
	Static bool
}

// Patterns.
type (
	// An ArrayPattern is [a, , ...rest].
	ArrayPattern struct {
		source.Span
		Elems []Pattern // nil for a hole
		Rest  Pattern
	}

	// An ObjectPattern is {a, b: c, ...rest}.
	ObjectPattern struct {
		source.Span
		Props []PatternProp
		Rest  Pattern
	}

	// A DefaultPattern is Target = Default, as a parameter or inside a pattern.
	DefaultPattern struct {
		source.Span
		Target  Pattern
		Default Expr
	}
)

// A PatternProp is one member of an [ObjectPattern].
type PatternProp struct {
	source.Span
	KeySpan  source.Span
	Key      string // unless Computed is set
	Computed Expr
	Value    Pattern
}

// A VarKind is the keyword of a variable declaration.
type VarKind uint8

// Kinds of variable.
const (
	Const VarKind = iota
	Let
	Var
)

func (k VarKind) String() string { return [...]string{"const", "let", "var"}[k] }

// Statements. An empty statement is dropped from a list, and is an empty Block elsewhere.
type (
	// A VarDecl is const a = 1, b = 2.
	VarDecl struct {
		source.Span
		Kind  VarKind
		Decls []Declarator
	}

	// A FuncDecl declares Func.Name.
	FuncDecl struct {
		source.Span
		Func *Function
	}

	// A ClassDecl declares Class.Name.
	ClassDecl struct {
		source.Span
		Class *Class
	}

	// An EnumDecl is an enum or a const enum.
	EnumDecl struct {
		source.Span
		Name    *Ident
		Members []EnumMember
	}

	// An ExprStmt evaluates X for its effect.
	ExprStmt struct {
		source.Span
		X Expr
	}

	// A Block is {Body}.
	Block struct {
		source.Span
		Body []Stmt
	}

	// An If is if (Test) Then else Else.
	If struct {
		source.Span
		Test       Expr
		Then, Else Stmt // Else may be nil
	}

	// A For is for (Init; Test; Update) Body. All but Body may be nil.
	For struct {
		source.Span
		Init         Stmt // *VarDecl or *ExprStmt
		Test, Update Expr
		Body         Stmt
	}

	// A ForEach is for (Target of X) Body, or for (Target in X) Body.
	ForEach struct {
		source.Span
		In       bool
		Declares bool // with Kind; otherwise Target is assigned to
		Kind     VarKind
		Target   Pattern
		X        Expr
		Body     Stmt
	}

	// A While is while (Test) Body, or do Body while (Test).
	While struct {
		source.Span
		Do   bool
		Test Expr
		Body Stmt
	}

	// A Switch is switch (Tag) {Cases}.
	Switch struct {
		source.Span
		Tag   Expr
		Cases []Case
	}

	// A Return leaves a function. X may be nil.
	Return struct {
		source.Span
		X Expr
	}

	// A Throw is throw X.
	Throw struct {
		source.Span
		X Expr
	}

	// A Break leaves a loop, a switch or a labelled statement.
	Break struct {
		source.Span
		Label string
	}

	// A Continue starts a loop's next round.
	Continue struct {
		source.Span
		Label string
	}

	// A Labeled is Label: Body.
	Labeled struct {
		source.Span
		Label string
		Body  Stmt
	}

	// A Try is try Body catch (Param) Catch finally Finally. All but Body may be nil.
	Try struct {
		source.Span
		Body           *Block
		Param          Pattern
		Catch, Finally *Block
	}

	// An Import is an import declaration. One that names only types leaves no node.
	Import struct {
		source.Span
		Default   *Ident // import a from
		Namespace *Ident // import * as a from
		Names     []ImportName
		Type      *StringLit // with { type: "text" }; nil if there is none
		From      *StringLit
	}

	// An ExportDecl exports what Decl declares. Decl is a *VarDecl, *FuncDecl,
	// *ClassDecl or *EnumDecl. With Default, it is a named function or class,
	// exported as "default".
	ExportDecl struct {
		source.Span
		Decl    Stmt
		Default bool
	}

	// An ExportDefault is export default X.
	ExportDefault struct {
		source.Span
		X Expr
	}

	// An ExportNames is export {a as b}, with or without from.
	ExportNames struct {
		source.Span
		Names []ExportName
		From  *StringLit // may be nil
	}

	// An ExportAll is export * from, or export * as As from.
	ExportAll struct {
		source.Span
		As   *Ident // may be nil
		From *StringLit
	}
)

// A Declarator is one variable of a [VarDecl]. Init may be nil.
type Declarator struct {
	source.Span
	Target Pattern
	Init   Expr
}

// An EnumMember is one name of an enum. Init may be nil.
type EnumMember struct {
	source.Span
	Name string
	Init Expr
}

// A Case is one clause of a switch. Test is nil for default.
type Case struct {
	source.Span
	Test Expr
	Body []Stmt
}

// An ImportName is Imported as Local.
type ImportName struct {
	source.Span
	Imported string
	Local    *Ident
}

// An ExportName is Local as Exported. With from, Local is the other module's name.
type ExportName struct {
	source.Span
	Local, Exported string
}

// An Op is an operator.
type Op uint8

// Operators.
const (
	Set Op = iota
	Add
	Sub
	Mul
	Div
	Rem
	Pow
	Shl
	Shr
	UShr
	BitAnd
	BitOr
	BitXor
	And
	Or
	Nullish
	Eq
	NotEq
	StrictEq
	StrictNotEq
	Less
	LessEq
	Greater
	GreaterEq
	In
	Instanceof
	Comma
	Neg
	Plus
	Not
	BitNot
	Typeof
	Void
	Delete
	Inc
	Dec
)

var opText = [...]string{
	"=", "+", "-", "*", "/", "%", "**", "<<", ">>", ">>>", "&", "|", "^", "&&", "||", "??",
	"==", "!=", "===", "!==", "<", "<=", ">", ">=", "in", "instanceof", ",",
	"-", "+", "!", "~", "typeof", "void", "delete", "++", "--",
}

func (op Op) String() string { return opText[op] }

// Made is where the interpreter that runs a tree keeps what one literal gave, for its next evaluation.
type Made struct {
	// Result is a scalar with its origin, or the origin alone of an object or an array.
	Result value.Value
	Size   int // of an object
}
