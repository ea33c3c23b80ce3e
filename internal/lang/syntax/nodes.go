package syntax

import "github.com/cantor-iac/cantor/internal/lang/source"

func (n *Module) Pos() source.Span         { return n.Span }
func (n *Ident) Pos() source.Span          { return n.Span }
func (n *StringLit) Pos() source.Span      { return n.Span }
func (n *NumberLit) Pos() source.Span      { return n.Span }
func (n *BoolLit) Pos() source.Span        { return n.Span }
func (n *NullLit) Pos() source.Span        { return n.Span }
func (n *RegexpLit) Pos() source.Span      { return n.Span }
func (n *TemplateLit) Pos() source.Span    { return n.Span }
func (n *ArrayLit) Pos() source.Span       { return n.Span }
func (n *ObjectLit) Pos() source.Span      { return n.Span }
func (n *Data) Pos() source.Span           { return n.Span }
func (n *Spread) Pos() source.Span         { return n.Span }
func (n *Function) Pos() source.Span       { return n.Span }
func (n *Class) Pos() source.Span          { return n.Span }
func (n *This) Pos() source.Span           { return n.Span }
func (n *Super) Pos() source.Span          { return n.Span }
func (n *Member) Pos() source.Span         { return n.Span }
func (n *Index) Pos() source.Span          { return n.Span }
func (n *Call) Pos() source.Span           { return n.Span }
func (n *New) Pos() source.Span            { return n.Span }
func (n *Chain) Pos() source.Span          { return n.Span }
func (n *Unary) Pos() source.Span          { return n.Span }
func (n *Update) Pos() source.Span         { return n.Span }
func (n *Binary) Pos() source.Span         { return n.Span }
func (n *Assign) Pos() source.Span         { return n.Span }
func (n *Conditional) Pos() source.Span    { return n.Span }
func (n *Unsupported) Pos() source.Span    { return n.Span }
func (n *ArrayPattern) Pos() source.Span   { return n.Span }
func (n *ObjectPattern) Pos() source.Span  { return n.Span }
func (n *DefaultPattern) Pos() source.Span { return n.Span }
func (n *VarDecl) Pos() source.Span        { return n.Span }
func (n *FuncDecl) Pos() source.Span       { return n.Span }
func (n *ClassDecl) Pos() source.Span      { return n.Span }
func (n *EnumDecl) Pos() source.Span       { return n.Span }
func (n *ExprStmt) Pos() source.Span       { return n.Span }
func (n *Block) Pos() source.Span          { return n.Span }
func (n *If) Pos() source.Span             { return n.Span }
func (n *For) Pos() source.Span            { return n.Span }
func (n *ForEach) Pos() source.Span        { return n.Span }
func (n *While) Pos() source.Span          { return n.Span }
func (n *Switch) Pos() source.Span         { return n.Span }
func (n *Return) Pos() source.Span         { return n.Span }
func (n *Throw) Pos() source.Span          { return n.Span }
func (n *Break) Pos() source.Span          { return n.Span }
func (n *Continue) Pos() source.Span       { return n.Span }
func (n *Labeled) Pos() source.Span        { return n.Span }
func (n *Try) Pos() source.Span            { return n.Span }
func (n *Import) Pos() source.Span         { return n.Span }
func (n *ExportDecl) Pos() source.Span     { return n.Span }
func (n *ExportDefault) Pos() source.Span  { return n.Span }
func (n *ExportNames) Pos() source.Span    { return n.Span }
func (n *ExportAll) Pos() source.Span      { return n.Span }

func (*Ident) expr()       {}
func (*StringLit) expr()   {}
func (*NumberLit) expr()   {}
func (*BoolLit) expr()     {}
func (*NullLit) expr()     {}
func (*RegexpLit) expr()   {}
func (*TemplateLit) expr() {}
func (*ArrayLit) expr()    {}
func (*ObjectLit) expr()   {}
func (*Data) expr()        {}
func (*Spread) expr()      {}
func (*Function) expr()    {}
func (*Class) expr()       {}
func (*This) expr()        {}
func (*Super) expr()       {}
func (*Member) expr()      {}
func (*Index) expr()       {}
func (*Call) expr()        {}
func (*New) expr()         {}
func (*Chain) expr()       {}
func (*Unary) expr()       {}
func (*Update) expr()      {}
func (*Binary) expr()      {}
func (*Assign) expr()      {}
func (*Conditional) expr() {}
func (*Unsupported) expr() {}

func (*Ident) pattern()          {}
func (*Member) pattern()         {}
func (*Index) pattern()          {}
func (*ArrayPattern) pattern()   {}
func (*ObjectPattern) pattern()  {}
func (*DefaultPattern) pattern() {}

func (*VarDecl) stmt()       {}
func (*FuncDecl) stmt()      {}
func (*ClassDecl) stmt()     {}
func (*EnumDecl) stmt()      {}
func (*ExprStmt) stmt()      {}
func (*Block) stmt()         {}
func (*If) stmt()            {}
func (*For) stmt()           {}
func (*ForEach) stmt()       {}
func (*While) stmt()         {}
func (*Switch) stmt()        {}
func (*Return) stmt()        {}
func (*Throw) stmt()         {}
func (*Break) stmt()         {}
func (*Continue) stmt()      {}
func (*Labeled) stmt()       {}
func (*Try) stmt()           {}
func (*Import) stmt()        {}
func (*ExportDecl) stmt()    {}
func (*ExportDefault) stmt() {}
func (*ExportNames) stmt()   {}
func (*ExportAll) stmt()     {}
func (*Unsupported) stmt()   {}
