// Package dimtest lets tests evaluate the expressions and conditions that package
// dim prints. It shares no code with dim, so that it can catch dim's mistakes.
package dimtest

import (
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"strconv"
	"strings"
	"testing"
)

// Python returns a function that evaluates an expression or a condition as Python
// would, with 1 for True and 0 for False.
func Python(t testing.TB, source string) func(map[string]int64) int64 {
	t.Helper()
	tree, err := parser.ParseExpr(strings.NewReplacer("//", "/", " and ", " && ", " or ", " || ").Replace(source))
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return func(sizes map[string]int64) int64 { return evalTree(t, tree, sizes) }
}

func evalTree(t testing.TB, tree ast.Expr, sizes map[string]int64) int64 {
	switch node := tree.(type) {
	case *ast.ParenExpr:
		return evalTree(t, node.X, sizes)
	case *ast.UnaryExpr:
		return -evalTree(t, node.X, sizes)
	case *ast.CallExpr:
		return max(evalTree(t, node.Args[0], sizes), evalTree(t, node.Args[1], sizes))
	case *ast.BasicLit:
		n, _ := strconv.ParseInt(node.Value, 10, 64)
		return n
	case *ast.Ident:
		if size, ok := sizes[node.Name]; ok {
			return size
		}
		if node.Name != "True" && node.Name != "False" {
			t.Fatalf("%s has no size", node.Name)
		}
		return number(node.Name == "True")
	case *ast.BinaryExpr:
		left := evalTree(t, node.X, sizes)
		if node.Op == token.LAND && left == 0 || node.Op == token.LOR && left != 0 {
			return left
		}
		return evalOperator(node.Op, left, evalTree(t, node.Y, sizes))
	}
	t.Fatalf("unexpected %T", tree)
	return 0
}

func evalOperator(op token.Token, a, b int64) int64 {
	switch op {
	case token.ADD, token.SUB, token.MUL:
		n, _ := constant.Int64Val(constant.BinaryOp(constant.MakeInt64(a), op, constant.MakeInt64(b)))
		return n
	case token.QUO:
		return (a - (a%b+b)%b) / b
	case token.REM:
		return (a%b + b) % b
	case token.LAND, token.LOR:
		return b
	}
	return number(constant.Compare(constant.MakeInt64(a), op, constant.MakeInt64(b)))
}

func number(b bool) int64 {
	if b {
		return 1
	}
	return 0
}
