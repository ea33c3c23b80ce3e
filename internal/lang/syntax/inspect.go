package syntax

// Inspect calls visit for node and, while visit returns true, for each node
// below it, in the order of the source.
func Inspect(node Node, visit func(Node) bool) { inspector(visit).walk(node) }

type inspector func(Node) bool

func (v inspector) walk(nodes ...Node) {
	for _, n := range nodes {
		if n != nil && v(n) {
			v.expression(n)
			v.statement(n)
		}
	}
}

func each[T Node](v inspector, nodes []T) {
	for _, n := range nodes {
		v.walk(n)
	}
}

// optional keeps a nil pointer from becoming a Node that is not nil.
func optional[T interface {
	Node
	comparable
}](n T) Node {
	if n == *new(T) {
		return nil
	}
	return n
}

func (v inspector) expression(n Node) {
	switch n := n.(type) {
	case *TemplateLit:
		v.walk(n.Tag)
		each(v, n.Exprs)
	case *ArrayLit:
		each(v, n.Elems)
	case *ObjectLit:
		for _, prop := range n.Props {
			v.walk(prop.Computed, prop.Value)
		}
	case *Spread:
		v.walk(n.X)
	case *Function:
		v.walk(optional(n.Name))
		each(v, n.Params)
		v.walk(n.Rest, optional(n.Body), n.Result)
	case *Class:
		v.walk(optional(n.Name), n.Extends)
		for _, m := range n.Members {
			v.walk(m.Computed, m.Value)
		}
	case *Member:
		v.walk(n.X)
	case *Index:
		v.walk(n.X, n.Index)
	case *Call:
		v.walk(n.Callee)
		each(v, n.Args)
	case *New:
		v.walk(n.Callee)
		each(v, n.Args)
	case *Chain:
		v.walk(n.X)
	case *Unary:
		v.walk(n.X)
	case *Update:
		v.walk(n.Target)
	case *Binary:
		v.walk(n.X, n.Y)
	case *Assign:
		v.walk(n.Target, n.Value)
	case *Conditional:
		v.walk(n.Test, n.Then, n.Else)
	case *ArrayPattern:
		each(v, n.Elems)
		v.walk(n.Rest)
	case *ObjectPattern:
		for _, prop := range n.Props {
			v.walk(prop.Computed, prop.Value)
		}
		v.walk(n.Rest)
	case *DefaultPattern:
		v.walk(n.Target, n.Default)
	}
}

func (v inspector) statement(n Node) {
	switch n := n.(type) {
	case *Module:
		each(v, n.Body)
	case *VarDecl:
		for _, d := range n.Decls {
			v.walk(d.Target, d.Init)
		}
	case *FuncDecl:
		v.walk(n.Func)
	case *ClassDecl:
		v.walk(n.Class)
	case *EnumDecl:
		v.walk(n.Name)
		for _, m := range n.Members {
			v.walk(m.Init)
		}
	case *ExprStmt:
		v.walk(n.X)
	case *Block:
		each(v, n.Body)
	case *If:
		v.walk(n.Test, n.Then, n.Else)
	case *For:
		v.walk(n.Init, n.Test, n.Update, n.Body)
	case *ForEach:
		v.walk(n.Target, n.X, n.Body)
	case *While:
		if n.Do {
			v.walk(n.Body, n.Test)
		} else {
			v.walk(n.Test, n.Body)
		}
	case *Switch:
		v.walk(n.Tag)
		for _, c := range n.Cases {
			v.walk(c.Test)
			each(v, c.Body)
		}
	case *Return:
		v.walk(n.X)
	case *Throw:
		v.walk(n.X)
	case *Labeled:
		v.walk(n.Body)
	case *Try:
		v.walk(n.Body, n.Param, optional(n.Catch), optional(n.Finally))
	case *Import:
		v.walk(optional(n.Default), optional(n.Namespace))
		for _, name := range n.Names {
			v.walk(name.Local)
		}
		v.walk(n.From)
	case *ExportDecl:
		v.walk(n.Decl)
	case *ExportDefault:
		v.walk(n.X)
	case *ExportNames:
		v.walk(optional(n.From))
	case *ExportAll:
		v.walk(optional(n.As), n.From)
	}
}
